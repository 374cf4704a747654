// Alerts that fire and have fired, silences, and where alerts go.
import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { dateTime, duration, seconds } from "../core/times.js";
import { alertLink } from "../parts/alert_parts.js";
import { confirmButton, field, form, openDialog, select } from "../parts/forms.js";
import { badge, empty, exports, heading, panel, table } from "../parts/layout.js";

const LENGTHS = [["60", "1 hour"], ["240", "4 hours"], ["1440", "1 day"], ["10080", "1 week"]];
const KINDS = ["sentiment", "volume", "repost", "threshold", "match", "silent", "stuck"];

export default function alerts(view, scope) {
  const silenceButton = (alert) => h("button.small", { onclick: () => openSilence(scope, alert) }, "Silence");
  const about = [
    ["Topic", (alert) => h("a", { href: alertLink(alert) }, alert.topic)],
    ["Kind", ({ kind, severity }) => [kind, h("div.muted", severity)]],
    ["What changed", ({ summary, drivers }) => [summary, h("div.row", drivers.map((term) => badge(term)))], "wide"],
  ];
  const body = scope.section(async (tick) => {
    const [firing, pending, { alerts: past, total }, { silences }, { channels }] = await Promise.all([
      ...["firing", "pending", "resolved"].map((state) => get("alerts", { state, tick })), get("silences", { tick }), get("channels", { tick })]);
    const open = [...firing.alerts, ...pending.alerts];
    return [
      panel("Now", open.length > 0 && exports("firing", "alerts", { state: "firing" }), open.length ? table([
        ["State", ({ state, silenced, folded_into }) => [badge(state, state), " ", silenced && badge("silenced"),
          folded_into && badge("echo", null, "Another topic's alert was paged for the same posts")]], ...about,
        ["Since", (alert) => dateTime(alert.fired_at ?? alert.started_at)], ["", silenceButton, "number"],
      ], open) : empty("Nothing is firing", "The alerter watches every topic against its own usual level. It runs in ",
        h("code", "moodwire up"), " and as ", h("code", "moodwire alert"), ".")),
      h("div.columns", silencesPanel(scope, silences), channelsPanel(channels)),
      panel(total > past.length ? `History: the newest ${past.length} of ${count(total)}` : "History", exports("alerts", "alerts", { limit: 10_000 }), past.length ? table([
        ["Fired", (alert) => dateTime(alert.fired_at ?? alert.started_at)], ...about,
        ["Lasted", (alert) => duration(seconds(alert.resolved_at) - seconds(alert.started_at))], ["Ending", ({ ending }) => ending],
      ], past) : empty("No past alerts")),
    ];
  });
  return h("div.stack", heading("Alerts", "One for each incident, with what changed",
    h("button", { onclick: () => openSilence(scope, {}) }, "New silence")), body);
}

function silencesPanel(scope, silences) {
  const end = ({ id }) => confirmButton("End", "this silence", "What is still firing will be paged.",
    () => send("DELETE", `silences/${id}`).then(() => scope.refresh()));
  return panel("Silences", exports("silences", "silences"), silences.length ? h("div.tall", table([
    ["Topic", ({ topic, kind }) => [topic === "*" ? "every topic" : topic, h("div.muted", kind ?? "every kind")]],
    ["Until", ({ ends_at }) => dateTime(ends_at)], ["Reason", ({ reason }) => reason, "wide"], ["", end, "number"],
  ], silences)) : empty("No silences", "A silence holds pages back for a while. Detection goes on."));
}

function channelsPanel(channels) {
  return panel("Channels", exports("channels", "channels"), channels.length ? table([
    ["Name", ({ name }) => name], ["Type", ({ type }) => type], ["Topics", ({ topics }) => topics.join(", ")],
    ["Severities", ({ severities }) => severities.join(", ")], ["Waiting", ({ waiting }) => count(waiting), "number"],
  ], channels) : empty("Alerts are shown only here", "To be paged, add ", h("code", "[alerts.channels.NAME]"), " with a URL to the settings."));
}

async function openSilence(scope, { topic, kind }) {
  const { topics } = await get("topics");
  openDialog("Silence alerts", (close) => form(
    async (values) => {
      await send("POST", "silences", { ...Object.fromEntries(values), kind: values.get("kind") || null });
      close();
      scope.refresh();
    },
    h("div.columns",
      field("Topic", select({ name: "topic" }, [["*", "every topic"], ...topics.map(({ name }) => [name, name])], topic)),
      field("Kind", select({ name: "kind" }, [["", "every kind"], ...KINDS.map((name) => [name, name])], kind)),
      field("For", select({ name: "minutes" }, LENGTHS))),
    field("Reason", h("input", { name: "reason", maxlength: 500 })),
    h("div.row", h("button.primary", "Silence"))));
}
