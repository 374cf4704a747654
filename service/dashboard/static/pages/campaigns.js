// The list of campaigns, and the form for one.
import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { period } from "../core/times.js";
import { linkTo } from "../core/view.js";
import { campaignPath, openCampaignEditor } from "../parts/campaign_editor.js";
import { confirmButton } from "../parts/forms.js";
import { empty, exports, heading, panel, table } from "../parts/layout.js";

export default function campaigns(view, scope) {
  const actions = (campaign) => [
    h("button.small", { onclick: () => openCampaignEditor(campaign), "aria-label": `Edit ${campaign.name}` }, "Edit"), " ",
    confirmButton("Remove", campaign.name, "The topic and its counts stay.", () => send("DELETE", campaignPath(campaign.name)).then(() => scope.refresh())),
  ];
  const list = scope.section(async (tick) => {
    const { campaigns } = await get("campaigns", { tick });
    return panel("Saved campaigns", exports("campaigns", "campaigns"), campaigns.length ? table([
      ["Name", ({ name }) => h("a", { href: linkTo({ campaign: name }) }, name)],
      ["Topic", ({ topic }) => topic],
      ["Runs", ({ from, to, tz }) => period(from, to, tz)],
      ["Baseline", ({ baseline_from, baseline_to, tz }) => (baseline_from ? period(baseline_from, baseline_to, tz) : "just before")],
      ["Rivals", ({ rivals }) => rivals.join(", "), "wide"], ["", actions, "number"],
    ], campaigns) : empty("No campaigns yet", "Name a topic and two dates, past or future, to see what changed against the time before and against rivals."));
  });
  return h("div.stack", heading("Campaigns", "Did it work? Volume and sentiment against a baseline and against rivals",
    h("button.primary", { onclick: () => openCampaignEditor() }, "New campaign")), list);
}
