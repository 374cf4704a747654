// Choosing the range, the step and the time zone.
import { h } from "../core/dom.js";
import { wallTime, zone } from "../core/times.js";
import { currentView, go, linkWith } from "../core/view.js";
import { field, form, openDialog, select } from "./forms.js";

export const RANGE_NAMES = {
  "1h": "last hour", "6h": "last 6 hours", "24h": "last 24 hours", "7d": "last 7 days", "30d": "last 30 days",
  "90d": "last 90 days", all: "all time",
};
export const STEP_NAMES = { minute: "minute", quarter: "quarter-hour", hour: "hour", day: "day" };

/** A link to this page over another stretch of time. */
export const linkOver = (range) => linkWith({ range: null, from: null, to: null, step: null, at: null, ...range });

export function rangeLinks() {
  const { range = "auto", from, to } = currentView();
  return h("div.segments", { role: "group", "aria-label": "Range" }, ["auto", ...Object.keys(RANGE_NAMES)].map((name) =>
    h("a", {
      id: `range-${name}`, href: linkOver({ range: name === "auto" ? null : name }),
      title: RANGE_NAMES[name] ?? "follows the topic's volume", "aria-current": name === range && !from && !to && "true",
    }, { auto: "Auto", all: "All" }[name] ?? name)));
}

/** `shown` gives the range on the page, to start from. */
export function datesButton(shown) {
  const input = (name) => h("input", { name, type: "datetime-local", required: true, value: shown()?.[name] && wallTime(shown()[name]) });
  const apply = (values) => {
    if (values.get("from") >= values.get("to")) throw new Error("The range must end after it begins.");
    go(linkOver({ ...Object.fromEntries(values), tz: zone() }));
  };
  const onclick = () => openDialog("Choose dates", () =>
    form(apply, h("div.columns", field("From", input("from")), field("To", input("to"))),
      h("div.row", h("button.primary", "Show"), h("span.muted", `Times are in ${zone()}.`))));
  return h("button", { id: "dates", onclick }, "Dates…");
}

export function stepSelect() {
  const options = [["", "Auto step"], ...Object.entries(STEP_NAMES).map(([step, name]) => [step, `By ${name}`])];
  const onchange = ({ target }) => go(linkWith({ step: target.value, at: null }));
  return select({ id: "step", "aria-label": "Step", onchange }, options, currentView().step);
}

export function zoneSelect() {
  const names = new Set([zone(), "UTC", ...Intl.supportedValuesOf("timeZone")]);
  const onchange = ({ target }) => go(linkWith({ tz: target.value, at: null }));
  return select({ id: "zone", "aria-label": "Time zone", onchange }, [...names].map((name) => [name, name.replaceAll("_", " ")]), zone());
}
