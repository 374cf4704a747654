// The chart of a topic's series, worked by pointer or keyboard.
import { h, patch } from "../core/dom.js";
import { count, signed } from "../core/format.js";
import { period, seconds } from "../core/times.js";
import { edgesOf } from "./chart_frame.js";
import { seriesFigure } from "./chart_traces.js";
import { interval, LABELS, thinMark } from "./figures.js";
import { keepDrawn } from "./plotly.js";

const KEYS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };

/** Calls `onChoose` with a bucket's start or null, and `onZoom` with { from, to }; both in seconds. */
export function chart(scope, { onChoose, onZoom }) {
  const readout = h("div.readout");
  const plot = h("div.plot.pickable", {
    id: "chart", tabindex: 0, role: "application", "aria-label": "Chart. The arrow keys choose a point in time, and Escape lets it go.",
  });
  let series, marks, chosenTime, hovered = -1;

  const chosen = () => series.points.findIndex(({ time }) => seconds(time) === chosenTime);
  const choose = (place) => onChoose(place == null ? null : seconds(series.points[place].time));
  const hover = (place) => {
    hovered = place;
    patch(readout, reading(series, hovered < 0 ? chosen() : hovered));
  };
  const figure = (width) => {
    const [place, edges] = [chosen(), edgesOf(series)];
    return seriesFigure(series, place < 0 ? marks : [...marks, { kind: "chosen", from: edges[place], to: edges[place + 1] }], width);
  };
  const draw = keepDrawn(scope, plot, figure, () => {
    plot.on("plotly_hover", ({ points }) => hover(points[0].pointIndex));
    plot.on("plotly_unhover", () => hover(-1));
    plot.on("plotly_click", ({ points: [{ pointIndex }] }) => choose(pointIndex === chosen() ? null : pointIndex));
    plot.on("plotly_relayout", ({ "xaxis.range[0]": from, "xaxis.range[1]": to }) =>
      from != null && onZoom({ from: Math.floor(from / 60) * 60, to: Math.ceil(to / 60) * 60 }));
  });

  plot.onkeydown = (event) => {
    if (event.key === "Escape") choose(null);
    if (!(event.key in KEYS)) return;
    event.preventDefault();
    hovered = -1;
    const last = series.points.length - 1;
    choose(Math.min(Math.max((chosen() < 0 ? last + 1 : chosen()) + KEYS[event.key], 0), last));
  };
  plot.onfocus = () => readout.setAttribute("aria-live", "polite");
  plot.onblur = () => readout.removeAttribute("aria-live");

  const element = h("div", { "data-key": "chart" }, readout, plot);
  element.show = (...state) => {
    [series, marks, chosenTime] = state;
    hover(hovered);
    return draw();
  };
  return element;
}

/** The legend, with the figures of one bucket if there is one. */
function reading(series, place) {
  const [point, edges] = [series.points[place], edgesOf(series)];
  return [
    point && h("strong", period(edges[place], edges[place + 1], series.tz)),
    h("span.key.net", "net", point && [" ", h("b", signed(point.net))]),
    h("span.key.band", point ? interval(point) : "95% interval"),
    point ? thinMark(point) : series.points.some(({ thin, net }) => thin && net != null) && h("span.key.thin", "few posts"),
    LABELS.map((label) => h("span.key", { class: label }, point && [h("b", count(point[label])), " "], label)),
  ];
}
