// A topic's series as a Plotly figure.
import { STEP_SECONDS } from "../core/times.js";
import { frame, middlesOf } from "./chart_frame.js";
import { LABELS } from "./figures.js";
import { colour } from "./plotly.js";

const MOST_BARS = 400;

export function seriesFigure(series, marks, width) {
  const [x, layout] = [middlesOf(series), frame(series, marks, width)];
  layout.yaxis.range = netRange(series.points);
  if (series.points.every(({ total }) => total < 4)) Object.assign(layout.yaxis2, { dtick: 1, range: [0, 3] });
  return { data: [...netTraces(series.points, x, width), ...volumeTraces(series, x)], layout };
}

function netTraces(points, x, width) {
  const common = { x, type: "scatter", mode: "lines", hoverinfo: "skip" };
  const nets = (wanted) => points.map((point) => (wanted(point) ? point.net : null));
  const [positive, negative, unsure] = ["positive", "negative", "text"].map(colour);
  const tones = points.map(({ net_low, net_high }) => (net_low > 0 ? positive : net_high < 0 ? negative : unsure));
  const dots = (size) => (width / points.length < 9 ? size / 2 : size);
  return [
    { ...common, ...band(points, x), fill: "toself", fillcolor: colour("band"), line: { width: 0 } },
    { ...common, y: nets(() => true), connectgaps: true, opacity: points.length > MOST_BARS ? 0 : 1, line: { color: colour("muted"), width: 1, dash: "dot" } },
    { ...common, y: nets(({ thin }) => !thin), mode: "lines+markers", line: { color: colour("text"), width: dots(2) }, marker: { size: dots(7), color: tones, line: { width: 0 } } },
    { ...common, y: nets(({ thin }) => thin), mode: "markers", marker: { size: dots(7), color: colour("surface"), line: { color: colour("muted"), width: 1.5 } } },
    { ...common, y: x.map(() => 0), line: { width: 0 }, hoverinfo: "none" }, // lets the pointer find empty buckets too
  ];
}

/** An outline around each run of rated buckets. A lone one is drawn as a narrow box. */
export function band(points, x) {
  const corners = [];
  const half = (x[1] - x[0] || 60) / 4;
  let run = [];
  [...points, {}].forEach((point, place) => {
    if (point.net != null) return void run.push([x[place], point]);
    if (run.length === 1) run = [-half, half].map((shift) => [run[0][0] + shift, run[0][1]]);
    corners.push(...run.map(([at, { net_high }]) => [at, net_high]), ...run.reverse().map(([at, { net_low }]) => [at, net_low]), [null, null]);
    run = [];
  });
  return { x: corners.map(([at]) => at), y: corners.map(([, value]) => value) };
}

function volumeTraces({ points, step }, x) {
  return LABELS.map((label) => ({
    x, y: points.map((point) => point[label]), yaxis: "y2", hoverinfo: "none",
    ...(points.length <= MOST_BARS
      ? { type: "bar", width: STEP_SECONDS[step] * 0.82, marker: { color: colour(label), line: { width: 0 } } }
      : { type: "scatter", mode: "none", stackgroup: "posts", fillcolor: colour(label), line: { shape: "hvh" } }),
  }));
}

/** A few thin buckets, such as the one under way, may run off the scale rather than flatten the rest. */
export function netRange(points, otherNets = []) {
  const fewAreThin = points.filter(({ thin }) => thin).length < points.length / 10;
  const values = points.flatMap((point) => (point.thin && fewAreThin ? [point.net] : [point.net_low, point.net_high])).concat(otherNets);
  return [Math.min(-0.2, ...values) - 0.07, Math.max(0.2, ...values) + 0.07];
}
