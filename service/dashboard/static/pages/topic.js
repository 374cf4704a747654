// One topic: its figures, its chart, and what is behind them.
import { apiUrl, get, topicPath } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { capitalised, count, NOTHING, percent, plural, signed } from "../core/format.js";
import { live } from "../core/live.js";
import { dateTime, period, seconds, zone } from "../core/times.js";
import { currentView, go, linkTo, note } from "../core/view.js";
import { firingList } from "../parts/alert_parts.js";
import { chart } from "../parts/chart.js";
import { edgesOf } from "../parts/chart_frame.js";
import { interval, LABELS, netChange, netFigure, split, thinMark, tile, volumeChange } from "../parts/figures.js";
import { empty, exports, heading, panel, table } from "../parts/layout.js";
import { datesButton, linkOver, RANGE_NAMES, rangeLinks, STEP_NAMES, stepSelect, zoneSelect } from "../parts/range_controls.js";
import { why } from "../parts/why.js";

const LIVE_POINTS = 1000; // longer series are read on the slow tick only
const SCALED_FROM = 2 / 3;
const TABLE_ROWS = 500;

export default function topic(view, scope) {
  const name = view.topic;
  const query = { range: view.range ?? "auto", from: view.from, to: view.to, step: view.step, tz: zone() };
  const [subtitle, firing, figures] = [h("span"), h("div.section"), h("div.section")];
  let series, summary, authors, marks = [];

  const shownRange = () => series?.from && { from: seconds(series.from), to: seconds(series.to) };
  const drawChart = () => plot.show(series, [...marks, ...seriesMarks(series)], Number(currentView().at));
  const choose = (at) => {
    note({ at });
    drawChart();
    reasons.refresh();
  };
  const plot = chart(scope, { onChoose: choose, onZoom: (range) => go(linkOver(range)) });
  const reasons = why(scope, name, () => chosenRange(series) ?? shownRange(), () => choose(null));

  const readSurroundings = scope.watch(async (tick) => {
    if (!shownRange()) return;
    const within = { ...shownRange(), tick };
    await Promise.allSettled([
      get(topicPath(name, "authors"), within).then((answer) => (authors = answer)),
      readMarks(name, within).then((found) => (marks = found)),
    ]);
    if (!scope.closed) patch(body, draw());
  });
  const draw = () => {
    if (!series.points.length) return empty("No posts yet", "The chart appears within a second of the first post.");
    if (summary.total) drawChart();
    patch(figures, h("div.tiles", tiles(summary, authors)));
    const when = series.range ? capitalised(RANGE_NAMES[series.range]) : period(series.from, series.to, series.tz);
    return panel(`${when}, by ${STEP_NAMES[series.step]}`,
      [h("span.muted.hint", "Click a point to see why. Drag to zoom."), exports(`${name}-series`, topicPath(name, "series"), query)],
      summary.total ? plot : empty("No posts in this range", h("a", { href: linkOver({ range: "all" }) }, "Show all time")),
      h("p.muted", { "data-key": "notes" }, notes(series, view)), pointsTable(series));
  };
  const body = scope.section(async (tick) => {
    const first = !series?.from;
    const found = await get(topicPath(name, "series"), { ...query, tick });
    summary = await get(topicPath(name, "summary"), { from: found.from, to: found.to, compare: true, tick });
    series = found;
    if (first) for (const read of [readSurroundings, reasons.refresh]) read();
    return draw();
  }, ({ changed }) => changed.includes(name) && !(series?.points.length > LIVE_POINTS));

  scope.watch((tick) => get("topics", { tick }).then(({ topics }) => patch(subtitle, ruleOf(topics.find((t) => t.name === name))), () => {}));
  const showFiring = () => patch(firing, firingList(live.firing.filter((alert) => alert.topic === name)));
  scope.listen(showFiring);
  showFiring();

  const onclick = ({ target }) => (target.href = apiUrl(topicPath(name, "report"), { ...shownRange(), tz: zone() }));
  return h("div.stack",
    heading(name, subtitle, rangeLinks(), datesButton(shownRange), stepSelect(), zoneSelect(),
      h("a.button", { href: apiUrl(topicPath(name, "report")), download: `${name}.html`, onclick }, "Report")),
    firing, figures, h("div.beside", body, reasons));
}

function ruleOf(topic) {
  if (!topic?.rule) return topic?.owner === "built-in" && "Every post";
  return [h("code", topic.rule), !topic.read_only && [" ", h("a", { href: linkTo({ page: "topics", edit: topic.name }) }, "Edit")]];
}

function chosenRange(series) {
  const edges = series?.from ? edgesOf(series) : [];
  const place = edges.indexOf(Number(currentView().at));
  return place < 0 || place === edges.length - 1 ? null : { from: edges[place], to: edges[place + 1], chosen: true };
}

async function readMarks(topic, within) {
  const [{ alerts }, { campaigns }] = await Promise.all([get("alerts", { topic, ...within }), get("campaigns", { topic, tick: within.tick })]);
  return [
    ...alerts.filter(({ fired_at }) => fired_at).map(({ kind, started_at, resolved_at }) =>
      ({ kind: "alarm", label: `⚠ ${kind}`, from: seconds(started_at), to: seconds(resolved_at ?? Math.ceil(Date.now() / 60_000) * 60) })),
    ...campaigns.map(({ name, from, to }) => ({ kind: "campaign", label: `⚑ ${name}`, from: seconds(from), to: seconds(to) })),
  ];
}

function seriesMarks({ model_swaps, data_begins_at, points }) {
  const begins = data_begins_at && points.length > 1 && seconds(data_begins_at) >= seconds(points[1].time);
  return [
    ...model_swaps.map(({ time }) => ({ kind: "muted", label: "new model", from: seconds(time) })),
    ...(begins ? [{ kind: "muted", label: "data begins", from: seconds(data_begins_at) }] : []),
  ];
}

function tiles(summary, authors) {
  const rated = summary.total - summary.unrated;
  const versus = (change) => change != null && "against the period before";
  return [
    tile("Net sentiment", [netFigure(summary), netChange(summary.change)], [`95% interval ${interval(summary)} `, thinMark(summary)]),
    tile("Posts", [h("span.figure.posts", count(summary.total)), volumeChange(summary.change)],
      summary.unrated ? `${count(summary.unrated)} unrated, in other languages` : versus(summary.change.volume)),
    tile("Negative", h("span.figure", percent(summary.negative / rated)), split(summary)),
    authorsTile(summary, authors),
    tile("Reposts", h("span.figure", percent(summary.reposts / summary.total)), plural(summary.reposts, "repost")),
  ];
}

/** Authors are counted over a wider range. If it is not much wider, they are scaled to the posts shown. */
function authorsTile({ total }, found) {
  if (!found?.authors || !total) return tile("Authors", h("span.figure", NOTHING), "not known");
  const share = Math.min(total / found.posts, 1);
  return share >= SCALED_FROM
    ? tile("Authors", h("span.figure", `≈ ${count(found.authors * share)}`), "distinct, estimated")
    : tile("Authors", h("span.figure", `≈ ${count(found.authors)}`), `among the ${count(found.posts)} posts of ${period(found.from, found.to)}`);
}

function notes({ step, tz, from, data_begins_at }, view) {
  return [
    view.step && view.step !== step && `Counts by ${STEP_NAMES[view.step]} are no longer kept this far back. `,
    tz !== zone() && "Days this far back are kept in UTC only. ",
    data_begins_at && seconds(data_begins_at) > seconds(from) && `This topic's data begins on ${dateTime(data_begins_at, tz)}.`,
  ];
}

function pointsTable({ points, tz }) {
  const columns = [
    ["Time", ({ time }) => dateTime(time, tz)],
    ...[...LABELS, "total", "reposts"].map((key) => [key, (point) => count(point[key]), "number"]),
    ["Net", (point) => [thinMark(point), " ", signed(point.net)], "number"],
    ["95% interval", interval, "number"],
  ];
  // Its rows are made only while it is open.
  const rows = () => table(columns, points.slice(-TABLE_ROWS).reverse());
  const onclick = ({ target }) => patch(target.nextSibling, rows());
  return h("details", { id: "points", "data-key": "points" },
    h("summary", { onclick }, points.length > TABLE_ROWS ? `The last ${TABLE_ROWS} points as a table` : "As a table"),
    h("div.tall", document.getElementById("points")?.open && rows()));
}
