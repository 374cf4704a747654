// Terms with their share of a label's posts, now and before.
import { h } from "../core/dom.js";
import { count, percent } from "../core/format.js";

/** With `onChoose`, each term is a button. */
export function driverList(drivers, label, { chosen, onChoose } = {}) {
  if (!drivers.length) return h("p.muted", "No words stand out from the time before.");
  const most = Math.max(0.2, ...drivers.map(({ share }) => share));
  const others = drivers[0].against_other_labels;
  const caption = others ? `Against the other labels, as few earlier ${label} posts are kept`
    : `Share of ${label} posts, before → now`;
  return [h("p.muted", caption), h("ol.drivers", { class: label }, drivers.map(({ term, posts, share, share_before }) => {
    const content = [
      h("strong.text", { dir: "auto" }, term),
      h("span.gauge", { "--now": share / most, "--before": Math.min(share_before / most, 1) }),
      h("span.muted.number", `${percent(share_before)} → `, h("b", percent(share))),
    ];
    const title = `In ${posts == null ? "" : `about ${count(posts)} posts, `}${percent(share)} of the ${label} ones; ${others ? "of the others" : "before"}, ${percent(share_before)}`;
    return h("li", { "data-key": term }, onChoose
      ? h("button.driver", { title, "aria-pressed": String(term === chosen), onclick: () => onChoose(term === chosen ? null : term) }, content)
      : h("div.driver", { title }, content));
  }))];
}
