// A chart's axes and marks: net sentiment over volume. Time is in seconds since 1970, which no change of the clocks repeats.
import { clock, date, seconds, STEP_SECONDS } from "../core/times.js";
import { asText, colour } from "./plotly.js";

const NAMED_ALARMS = 4; // more get only their sign, and give way to other labels
const TICK_EMS = 6;
const TICK_MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720];

export const edgesOf = (series) => [...series.points.map(({ time }) => seconds(time)), seconds(series.to)];

export function middlesOf(series) {
  const edges = edgesOf(series);
  return series.points.map((_, place) => (edges[place] + edges[place + 1]) / 2);
}

/** Plotly's layout. Each mark is { kind, from, to, label }; without `to` it is a line. */
export function frame(series, marks, width) {
  const [start, end] = [seconds(series.points[0].time), seconds(series.to)];
  const shown = marks.filter(({ from, to = from }) => from < end && to >= start);
  const axis = { gridcolor: colour("grid"), zerolinecolor: colour("edge"), fixedrange: true, automargin: true, ticklabelstandoff: 6, nticks: 6 };
  const fontSize = 0.86 * parseFloat(getComputedStyle(document.body).fontSize);
  const title = (text) => ({ text, standoff: 8, font: { size: fontSize } });
  return {
    width, height: Math.max(340, Math.min(innerHeight * 0.52, width * 0.55)), margin: { l: 48, r: 8, t: 2 * fontSize, b: 2.5 * fontSize },
    paper_bgcolor: "transparent", plot_bgcolor: "transparent", showlegend: false, barmode: "stack",
    font: { family: getComputedStyle(document.body).fontFamily, color: colour("muted"), size: fontSize },
    hovermode: "x", hoverdistance: -1, dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    xaxis: {
      range: [start, end], anchor: "y2", showgrid: false, zeroline: false, tickangle: 0, ticks: "outside", tickcolor: colour("edge"), ...ticks(series, width / fontSize),
      showspikes: true, spikemode: "across", spikethickness: 1, spikedash: "solid", spikecolor: colour("edge"),
    },
    yaxis: { ...axis, domain: [0.46, 1], tickformat: "+.2~f", labelalias: { "+0": "0" }, title: title("Net sentiment") },
    yaxis2: { ...axis, domain: [0, 0.39], rangemode: "tozero", nticks: 4, tickformat: ",.3~r", title: title("Posts") },
    shapes: shown.map(shape),
    annotations: labels(shown.filter(({ label }) => label), start, end, width / fontSize),
  };
}

/** Round times on the zone's clocks, which each point's own text gives. */
function ticks({ points, step, tz }, ems) {
  const minutes = ({ time }) => Number(time.slice(11, 13)) * 60 + Number(time.slice(14, 16));
  const most = Math.max(3, Math.floor(ems / TICK_EMS));
  const byDays = step === "day" || step === "week";
  const withYear = seconds(points.at(-1).time) - seconds(points[0].time) > 300 * STEP_SECONDS.day;
  const isMidnight = (point) => byDays || minutes(point) === 0;
  const days = points.filter(isMidnight);
  const byClock = TICK_MINUTES.map((gap) => points.filter((point) => minutes(point) % gap === 0));
  const chosen = (!byDays && byClock.find(({ length }) => length <= most))
    || days.filter((_, place) => place % Math.ceil((days.length / most) * 1.2) === 0);
  return {
    tickvals: chosen.map(({ time }) => seconds(time) + (step === "day" ? STEP_SECONDS.day / 2 : 0)),
    ticktext: chosen.map((point) => (isMidnight(point) ? date(point.time, tz, withYear) : clock(point.time, tz))),
  };
}

function shape({ kind, from, to }) {
  const place = { xref: "x", yref: "paper", x0: from, x1: to ?? from, y0: 0, y1: 1 };
  return to == null
    ? { ...place, type: "line", line: { color: colour(kind), width: 1.5, dash: "dash" } }
    : { ...place, type: "rect", layer: "below", fillcolor: colour(kind), opacity: kind === "chosen" ? 0.2 : 0.09, line: { width: 0 } };
}

/** One that would run into another goes a line lower, or past two lines is left out; its mark stays. */
function labels(marks, start, end, ems) {
  const taken = [[], []];
  const isCrowded = marks.filter(({ kind }) => kind === "alarm").length > NAMED_ALARMS;
  const yields = ({ kind }) => isCrowded && kind === "alarm";
  return marks.toSorted((a, b) => yields(a) - yields(b) || a.from - b.from).flatMap(({ kind, label, from }) => {
    const text = yields({ kind }) ? "⚠" : label.length > 30 ? `${label.slice(0, 29)}…` : label;
    const length = ((text.length + 1) * 0.62 * (end - start)) / (ems - 5);
    const x = Math.min(Math.max(from, start), end - length);
    const line = taken.findIndex((spans) => spans.every(([left, right]) => x >= right || x + length <= left));
    if (line < 0) return [];
    taken[line].push([x, x + length]);
    const place = { x, y: 1, xref: "x", yref: "paper", xanchor: "left", yanchor: line ? "top" : "bottom", showarrow: false };
    return [{ ...place, text: asText(text), bgcolor: colour("surface"), font: { color: colour(kind), weight: 600 } }];
  });
}
