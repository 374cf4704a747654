// The dialog that adds or edits a campaign.
import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { live } from "../core/live.js";
import { seconds, STEP_SECONDS, wallTime, zone } from "../core/times.js";
import { go, linkTo } from "../core/view.js";
import { field, form, openDialog, select } from "./forms.js";

export const campaignPath = (name, part) => `campaigns/${encodeURIComponent(name)}${part ? `/${part}` : ""}`;

/** Where a new one starts from: the seven whole days before the newest post. */
function lastWeek() {
  const newest = seconds(live.status?.newest_post_at ?? Date.now() / 1000);
  const midnight = (time) => `${wallTime(time).slice(0, 10)}T00:00`;
  return { from: midnight(newest - 7 * STEP_SECONDS.day), to: midnight(newest), rivals: [], tz: zone() };
}

export async function openCampaignEditor(campaign = lastWeek()) {
  const names = (await get("topics")).topics.map(({ name }) => name);
  const own = names.filter((name) => name !== "all");
  const onTheClock = (time) => (campaign.name ? wallTime(time, campaign.tz) : time);
  const time = (name, required) =>
    h("input", { name, type: "datetime-local", required, value: campaign[name] && onTheClock(campaign[name]) });
  const save = async (values) => {
    const filled = Object.fromEntries([...values].filter(([, value]) => value));
    const body = { ...filled, rivals: values.getAll("rivals"), tz: campaign.tz };
    const saved = await (campaign.name ? send("PUT", campaignPath(campaign.name), body) : send("POST", "campaigns", body));
    go(linkTo({ campaign: saved.name }));
  };
  openDialog(campaign.name ? `Edit ${campaign.name}` : "New campaign", () => form(save,
    h("div.columns",
      field("Name", h("input", { name: "name", required: true, autofocus: true, autocomplete: "off", value: campaign.name })),
      field("Topic", select({ name: "topic" }, [...own, "all"].map((name) => [name, name]), campaign.topic))),
    h("div.columns", field("Starts", time("from", true)), field("Ends", time("to", true))),
    h("div.columns", field("Baseline starts", time("baseline_from")), field("Baseline ends", time("baseline_to"))),
    h("p.muted", `Times are in ${campaign.tz}. With no baseline, the time of the same length just before is used.`),
    own.length > 1 && h("fieldset.row", h("legend", "Rivals"), own.map((name) =>
      h("label.row.choice", h("input", { type: "checkbox", name: "rivals", value: name, checked: campaign.rivals.includes(name) }), name))),
    h("div.row", h("button.primary", "Save and show"))));
}
