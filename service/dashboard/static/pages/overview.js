// Every topic at a glance: cards for those that matter most now, and a table when there are more.
import { get } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { count, rate, shortCount } from "../core/format.js";
import { live } from "../core/live.js";
import { ago, seconds, zone } from "../core/times.js";
import { currentView, linkTo, note } from "../core/view.js";
import { firingList } from "../parts/alert_parts.js";
import { interval, netChange, netFigure, sparkline, split, thinMark, volumeChange } from "../parts/figures.js";
import { select } from "../parts/forms.js";
import { badge, empty, exports, heading, panel, table } from "../parts/layout.js";
import { openPost } from "../parts/post_dialog.js";
import { newestNegative } from "../parts/posts.js";
import { RANGE_NAMES, rangeLinks } from "../parts/range_controls.js";

const CARDS = 12;
const ROWS = 300;
const ORDERS = {
  volume: ["Busiest first", (row) => -row.total / span(row)],
  net: ["Most negative first", (row) => row.net_high ?? Infinity],
  change: ["Biggest fall first", (row) => row.change.net ?? Infinity],
  name: ["By name", () => 0],
};

export default function overview(view, scope) {
  const query = { range: view.range, tz: zone() };
  const quotes = new Map();
  const firing = h("div.section");
  let rows = [];

  const cards = () => arranged(rows).slice(0, CARDS);
  const draw = () => {
    if (!rows.length) return empty("No posts yet", "Figures appear here within a second of the first post.");
    const shown = arranged(rows);
    if (!shown.length) return empty("No topic has that in its name", "Clear the filter to see them all.");
    return [
      h("div.cards", grid(cards().length), cards().map((row) => card(row, quotes.get(row.topic)))),
      rows.length === 1 && empty("Follow a brand, a product or a rival", h("a", { href: linkTo({ page: "topics" }) }, "Add a topic"), " to count its posts apart."),
      shown.length > CARDS && panel(shown.length > ROWS ? `The first ${ROWS} of ${count(shown.length)} topics` : `All ${shown.length} topics`,
        null, table(COLUMNS, shown.slice(0, ROWS))),
    ];
  };
  const readQuotes = scope.watch(async (tick) => {
    await Promise.allSettled(cards().map(async ({ topic }) => quotes.set(topic, await newestNegative(topic, tick))));
    if (rows.length) patch(body, draw());
  });
  const body = scope.section(async (tick) => {
    const first = !rows.length;
    ({ topics: rows } = await get("overview", { ...query, tick }));
    if (first) readQuotes();
    return draw();
  }, ({ changed }) => changed.length > 0);
  const showFiring = () => patch(firing, firingList(live.firing));
  scope.listen(showFiring);
  showFiring();

  const rearrange = ({ target }) => {
    note({ [target.id]: target.value });
    patch(body, draw());
    readQuotes();
  };
  return h("div.stack",
    heading("Overview", view.range ? `Every topic, ${RANGE_NAMES[view.range] ?? ""}` : "Each topic over the range that suits its volume",
      h("input", { id: "q", type: "search", placeholder: "Filter topics", "aria-label": "Filter topics", value: view.q, oninput: rearrange }),
      select({ id: "sort", "aria-label": "Order", onchange: rearrange }, Object.entries(ORDERS).map(([key, [title]]) => [key, title]), view.sort),
      rangeLinks(), exports("overview", "overview", query)),
    firing, body);
}

/** Few topics get large cards, so that they fill a screen. */
function grid(cards) {
  const columns = [2, 2, 2, 3, 2, 3, 3, 4, 4, 3][cards] ?? 4;
  return { "--columns": columns, "--rows": Math.ceil(cards / columns) };
}

const alertsOf = (row) => live.firing.filter(({ topic }) => topic === row.topic);
const linkOf = (row) => linkTo({ topic: row.topic, range: currentView().range });
const firingMark = (row) => alertsOf(row).length > 0 && badge("⚠ firing", "firing");

/** The seconds that a row's posts are spread over. */
function span(row) {
  const { oldest_post_at, newest_post_at } = live.status ?? {};
  const from = Math.max(seconds(row.from), seconds(oldest_post_at ?? row.from));
  return Math.max(Math.min(seconds(row.to), seconds(newest_post_at ?? row.to)) - from, 60);
}

/** Those that pass the filter, in the chosen order, but with firing ones first. */
function arranged(rows) {
  const { q = "", sort } = currentView();
  const [, rank] = Object.hasOwn(ORDERS, sort) ? ORDERS[sort] : ORDERS.volume;
  return rows.filter(({ topic }) => topic.toLowerCase().includes(q.toLowerCase()))
    .map((row) => ({ row, calm: !alertsOf(row).length, rank: rank(row) }))
    .sort((a, b) => a.calm - b.calm || a.rank - b.rank).map(({ row }) => row);
}

function card(row, quote) {
  return h("article.card", { "data-key": row.topic, class: alertsOf(row).length > 0 && "firing" },
    h("div.panel-head", h("h2", h("a", { href: linkOf(row) }, row.topic)), h("div.row", firingMark(row), h("span.muted", RANGE_NAMES[row.range]))),
    h("div.pair",
      h("div", h("div.reading", netFigure(row), netChange(row.change)),
        h("div.muted", { title: `95% interval: ${interval(row)}` }, "net sentiment ", thinMark(row))),
      h("div", h("div.reading", h("span.figure.posts", shortCount(row.total)), volumeChange(row.change)),
        h("div.muted", row.total === 1 ? "post" : "posts", row.total > 1 && ` · ${rate(row.total, span(row))}`))),
    sparkline(row.sparkline), split(row),
    quote && h("button.quote", { onclick: () => openPost(quote, row.topic), "data-key": "quote" },
      h("span.muted", `Newest negative · ${ago(quote.time)}`), h("span.text", { dir: "auto" }, quote.text)));
}

const COLUMNS = [
  ["Topic", (row) => [h("a", { href: linkOf(row) }, row.topic), " ", firingMark(row)]],
  ["Range", (row) => RANGE_NAMES[row.range], "muted"],
  ["Posts", (row) => count(row.total), "number"],
  ["Change", (row) => volumeChange(row.change), "number"],
  ["Net", (row) => [thinMark(row), " ", netFigure(row)], "number"],
  ["Change", (row) => netChange(row.change), "number"],
  ["Trend", (row) => sparkline(row.sparkline)],
];
