// Plotly's script, loaded only by pages with a chart, and what all charts share.
import { answered } from "../core/api.js";
import { h } from "../core/dom.js";

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, showAxisDragHandles: false };
const SCRIPT = "plotly/plotly.min.js";
const MOST_WAIT_MS = 500;
let fetching, loading;

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
/** Plotly reads tags in its labels. */
export const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** The browser fetches and parses the script in the background, and doesn't run it yet. */
export function fetchPlotly() {
  fetching ??= document.head.appendChild(h("link", { rel: "preload", as: "script", href: SCRIPT }));
}

/** Running the script freezes the page for most of a second, so the figures and posts are painted first. */
async function load() {
  await Promise.race([answered(), new Promise((done) => setTimeout(done, MOST_WAIT_MS))]);
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  await new Promise((onload, fail) => {
    const onerror = () => {
      loading = null;
      fail(new Error("The chart's script could not be loaded."));
    };
    document.head.append(h("script", { src: SCRIPT, onload, onerror }));
  });
}

/**
 * Keeps `plot` showing `figure(width)`, through changes of size and theme, until the page is left.
 * Returns the function to call when the figure has changed. `onFirstDraw` may listen to Plotly's events.
 */
export function keepDrawn(scope, plot, figure, onFirstDraw = () => {}) {
  let drawn, ready = false, pressed = false;
  const draw = () => {
    // Drawing would end a drag that is under way.
    if (!ready || scope.closed || pressed || !plot.clientWidth) return;
    const { data, layout } = figure(plot.clientWidth);
    const picture = JSON.stringify([data, layout]);
    if (picture !== drawn) Plotly.react(plot, data, layout, CONFIG);
    if (!drawn) onFirstDraw();
    drawn = picture;
  };
  const closing = new AbortController();
  const resizing = new ResizeObserver(() => requestAnimationFrame(draw));
  plot.addEventListener("pointerdown", () => (pressed = true));
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (pressed = false), { signal: closing.signal });
  addEventListener("themechange", draw, { signal: closing.signal });
  resizing.observe(plot);
  scope.onClose(() => {
    closing.abort();
    resizing.disconnect();
    window.Plotly?.purge(plot);
  });
  return async () => {
    if (!ready) {
      const failure = await (loading ??= load()).then(() => null, (error) => error.message);
      if (!drawn) plot.textContent = failure;
      ready = !failure;
    }
    draw();
  };
}
