// One campaign's result.
import { apiUrl, get } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { count, NOTHING, percent, signed, signedPercent } from "../core/format.js";
import { period, seconds } from "../core/times.js";
import { linkTo } from "../core/view.js";
import { campaignPath, openCampaignEditor } from "../parts/campaign_editor.js";
import { driverList } from "../parts/drivers.js";
import { tile } from "../parts/figures.js";
import { badge, exports, heading, panel, table } from "../parts/layout.js";
import { rivalsChart } from "../parts/rivals_chart.js";

const VERDICTS = {
  up: ["▲ up", "positive"], down: ["▼ down", "negative"], unclear: ["no clear change"], too_little_data: ["too little data", "warn"],
};
const netStep = (change) => signed(change, Math.abs(change) < 0.01 ? 3 : 2);
const points = (share) => (share == null ? NOTHING : `${signed(share * 100, 1)}\u00a0pt`);

export default function campaign({ campaign: name }, scope) {
  const path = campaignPath(name, "result");
  const subtitle = h("span");
  const plot = rivalsChart(scope);
  const body = scope.section(async (tick) => {
    const result = await get(path, { tick });
    const { topic, from, to, baseline_from, baseline_to, tz } = result;
    patch(subtitle, [
      h("a", { href: linkTo({ topic, from: seconds(baseline_from), to: seconds(to), tz }) }, topic),
      ` · ${period(from, to, tz)}, against ${period(baseline_from, baseline_to, tz)} (${tz}) `, badge(result.state),
    ]);
    if (result.points.length) plot.show(result);
    const save = (table) => exports(`${name}-${table}`, path, { table });
    return [
      h("section.panel", h("p.headline", result.headline),
        result.notes.map((text) => h("p.muted", withCode(text)))),
      h("div.tiles", tiles(result)),
      result.points.length > 0 && panel("Over time", save("points"), plot),
      result.findings.length > 0 && panel("Findings", null, h("ul.sentences", result.findings.map((text) => h("li", text)))),
      result.rivals.length > 0 && panel("Rivals", save("rivals"), table(RIVAL_COLUMNS, result.rivals),
        h("p.muted", "Sentiment belongs to a whole post, so posts that name both are left out of the comparison with that rival.")),
      h("div.columns", ["negative", "positive"].map((label) =>
        panel(h("span.key", { class: label }, `What drove ${label} posts`), [badge("approximate"), save(`drivers.${label}`)], driverList(result.drivers[label], label)))),
    ];
  });
  const edit = async () => openCampaignEditor(await get(campaignPath(name)));
  return h("div.stack", heading(name, subtitle, h("button", { onclick: edit }, "Edit"),
    h("a.button", { href: apiUrl(campaignPath(name, "report")), download: `${name}.html` }, "Report")), body);
}

/** A note names a command between backticks. */
const withCode = (text) => text.split(/`(moodwire [^`]+)`/).map((part, place) => (place % 2 ? h("code", part) : part));
const verdict = (change) => badge(...VERDICTS[change.verdict]);
const bounds = ({ low, high }, format) => low != null && (high == null ? `${format(low)} or more` : `${format(low)} to ${format(high)}`);

function tiles({ volume, net, relative_volume, relative_net, share_of_voice }) {
  const one = (title, change, format, level) => change && tile(title, [h("span.figure", format(change.change)), verdict(change)],
    change.low != null && `95% interval ${bounds(change, format)}`, level && change.campaign != null && `${level(change.baseline)} → ${level(change.campaign)}`);
  return [
    one("Posts a day", volume, signedPercent, count), one("Net sentiment", net, netStep, signed),
    one("Posts, against rivals", relative_volume, signedPercent), one("Net, against rivals", relative_net, netStep),
    one("Share of voice", share_of_voice, points, percent),
  ];
}

const changeCell = (key, format) => ({ [key]: change }) =>
  (change ? [verdict(change), " ", h("strong", format(change.change)), h("div.muted", bounds(change, format))] : NOTHING);

const RIVAL_COLUMNS = [
  ["Rival", ({ topic }) => h("a", { href: linkTo({ topic }) }, topic)],
  ["Its posts", changeCell("volume", signedPercent), "number"],
  ["Its net", changeCell("net", netStep), "number"],
  ["Our posts against it", changeCell("relative_volume", signedPercent), "number"],
  ["Our net against it", changeCell("relative_net", netStep), "number"],
  ["Posts naming both", ({ shared_known, shared_posts, shared_share }) =>
    (shared_known ? [count(shared_posts), h("div.muted", percent(shared_share ?? NaN, 1))] : "not known"), "number"],
];
