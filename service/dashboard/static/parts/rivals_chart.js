// A campaign's topic beside its rivals, from the baseline to the campaign's end.
import { h } from "../core/dom.js";
import { count, signed } from "../core/format.js";
import { dateTime, seconds } from "../core/times.js";
import { edgesOf, frame, middlesOf } from "./chart_frame.js";
import { band, netRange } from "./chart_traces.js";
import { asText, colour, keepDrawn } from "./plotly.js";

const MOST_STRETCH = 4; // or a few minutes of a day would set the scale
// Rivals differ in their dashes as well as their colours.
const RIVALS = [["negative", "dash"], ["good", "dot"], ["alarm", "dashdot"], ["muted", "longdash"], ["warning", "longdashdot"]];

export function rivalsChart(scope) {
  const plot = h("div.plot", { role: "img", "aria-label": "Net sentiment and posts of the topic and its rivals over time" });
  let result;
  const draw = keepDrawn(scope, plot, (width) => figure(result, width));
  const element = h("div", { "data-key": "chart" }, plot);
  element.show = (shown) => {
    result = shown;
    return draw();
  };
  return element;
}

function figure({ topic, rivals, points, step, tz, ...bounds }, width) {
  const pointsOf = (name) => points.filter((point) => point.topic === name);
  const own = pointsOf(topic);
  const series = { points: own, step, tz, to: own.at(-1).until };
  const [x, stretch] = [middlesOf(series), stretches(edgesOf(series))];
  const nets = (name) => pointsOf(name).map(({ net, thin }) => (thin && name !== topic ? null : net));
  const lines = (name, [tint, dash], thickness) => {
    const shown = pointsOf(name);
    const text = shown.map(({ time, net, total }) => `${asText(name)}<br>${dateTime(time, tz)}<br>net ${signed(net)}, ${count(total)} posts`);
    const common = {
      x, text, name: asText(name), legendgroup: name, hoverinfo: "text", mode: shown.length > 1 ? "lines" : "markers",
      line: { color: colour(tint), dash, width: thickness },
    };
    return [{ ...common, y: nets(name) }, { ...common, y: shown.map(({ total }, place) => total * stretch[place]), yaxis: "y2", showlegend: false }];
  };
  const marks = [
    { kind: "muted", label: "baseline", from: seconds(bounds.baseline_from), to: seconds(bounds.baseline_to) },
    { kind: "campaign", label: "⚑ campaign", from: seconds(bounds.from), to: seconds(bounds.to) },
  ];
  const bounded = own.map(({ net, thin, low, high }) => ({ net, thin, net_low: low, net_high: high }));
  const layout = frame(series, marks, width);
  layout.yaxis.range = netRange(bounded, rivals.flatMap((rival) => nets(rival.topic)));
  return {
    data: [
      { ...band(bounded, x), name: "95% interval", mode: "none", fill: "toself", fillcolor: colour("band"), hoverinfo: "skip", legendrank: 2000 },
      ...lines(topic, ["positive", "solid"], 2.5),
      ...rivals.flatMap((rival, place) => lines(rival.topic, RIVALS[place % RIVALS.length], 1.5)),
    ],
    layout: { ...layout, hovermode: "closest", dragmode: false, showlegend: true, legend: { orientation: "h", y: -0.1, traceorder: "normal" } },
  };
}

/** As in reports, a point that a period's bound cut short is drawn at the rate of a whole step. */
function stretches(edges) {
  const lengths = edges.slice(1).map((edge, place) => edge - edges[place]);
  const step = lengths.toSorted((a, b) => a - b)[Math.floor(lengths.length / 2)];
  return lengths.map((length) => Math.min(step / length, MOST_STRETCH));
}
