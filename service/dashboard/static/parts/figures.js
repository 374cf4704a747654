// Small pictures and phrases for a topic's counts.
import { h } from "../core/dom.js";
import { NOTHING, percent, signed, signedPercent, tone } from "../core/format.js";
import { badge } from "./layout.js";

export const SENTIMENTS = ["negative", "neutral", "positive"];
export const LABELS = [...SENTIMENTS, "unrated"];

export const netFigure = ({ net, thin }) => h("span.figure", { class: thin ? "neutral" : tone(net) }, signed(net));
export const thinMark = ({ thin, total }) => thin && total > 0 && badge("few posts", null, "Too few rated posts to rely on");
export const labelMark = (label) => h("span.key", { class: label }, label);

/** Coloured only when it is more than chance. */
export const netChange = ({ net, clear }) => net != null && h("span.change",
  { class: clear && (net > 0 ? "positive" : "negative"), title: `Against the period before: ${clear ? "a clear change" : "within chance"}` },
  clear && (net > 0 ? "▲ " : "▼ "), signed(net));

export const volumeChange = ({ volume }) => volume != null && h("span.change", { title: "Against the period before" }, signedPercent(volume));

export function interval({ net_low: low, net_high: high }) {
  const digits = high - low < 0.02 ? 3 : 2;
  return low == null ? NOTHING : `${signed(low, digits)} to ${signed(high, digits)}`;
}

/** A bar split by label. `shares` holds a number for each, in any unit. */
export function split(shares) {
  const labels = LABELS.filter((label) => shares[label] > 0);
  const whole = labels.reduce((sum, label) => sum + shares[label], 0);
  const title = labels.map((label) => `${percent(shares[label] / whole)} ${label}`).join(", ") || "No posts";
  return h("div.split", { role: "img", "aria-label": title, title },
    labels.map((label) => h("span", { class: label, "--share": shares[label] / whole })));
}

/** Net sentiment as a line about zero, over bars of volume. Stretches with few posts are dotted. */
export function sparkline({ total, net, thin }) {
  const [width, lineHeight, height] = [300, 58, 80];
  const slot = width / total.length;
  const rated = net.flatMap((value, place) => (value == null ? [] : [{ value, place }]));
  const values = rated.map(({ value }) => value);
  const [low, high] = [Math.min(-0.25, ...values), Math.max(0.25, ...values)];
  const y = (value) => (3 + ((high - value) / (high - low)) * (lineHeight - 6)).toFixed(1);
  const at = ({ value, place }) => `${((place + 0.5) * slot).toFixed(1)} ${y(value)}`;
  const line = (isThin) => rated.map((point, n) => {
    const before = rated[n - 1] ?? point;
    const doubtful = thin[point.place] || thin[before.place] || point.place - before.place > 1;
    return doubtful === isThin ? `M${at(before)}L${at(point)}` : "";
  }).join("");
  const most = Math.max(1, ...total);
  const bars = total.map((posts, place) =>
    `M${((place + 0.1) * slot).toFixed(1)} ${height}v${(-(posts / most) * (height - lineHeight - 2)).toFixed(1)}h${(slot * 0.8).toFixed(1)}V${height}`);
  // One area, seen through a window on each side of zero.
  const area = rated.length ? `M${at({ ...rated[0], value: 0 })}L${rated.map(at).join("L")}V${y(0)}` : "";
  const side = (label, top, bottom) =>
    h("svg", { class: label, y: top, width, height: bottom - top, viewBox: `0 ${top} ${width} ${bottom - top}` }, h("path.area", { d: area }));
  return h("svg.sparkline", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", role: "img", "aria-label": "Net sentiment and volume over time" },
    side("positive", 0, y(0)), side("negative", y(0), lineHeight),
    h("path.bars", { d: bars.join("") }), h("path.zero", { d: `M0 ${y(0)}H${width}` }),
    h("path.line.thin", { d: line(true) }), h("path.line", { d: line(false) }));
}

export const tile = (title, value, ...notes) => h("div.tile", h("h2", title), h("div.reading", value), notes.map((note) => h("div.muted", [note])));
