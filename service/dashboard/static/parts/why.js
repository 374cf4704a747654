// What is behind a range of a topic: its drivers and example posts, negative beside positive.
import { get, topicPath } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised } from "../core/format.js";
import { period } from "../core/times.js";
import { currentView, linkWith, note } from "../core/view.js";
import { driverList } from "./drivers.js";
import { select } from "./forms.js";
import { badge, empty, exports, panel } from "./layout.js";
import { postList } from "./posts.js";
import { linkOver } from "./range_controls.js";

const SIDES = ["negative", "positive"];
const DRIVERS = 6;
const POSTS = 8;
const ORDERS = [["newest", "Newest posts"], ["typical", "Most repeated posts"]];

/** `range` gives { from, to, chosen }, or nothing while there is none. */
export function why(scope, topic, range, letGo) {
  const change = (changes) => {
    note(changes);
    element.refresh();
  };
  const element = scope.section(async (tick) => {
    if (!range()) return null;
    const { from, to, chosen } = range();
    const { term, order = chosen ? "typical" : "newest" } = currentView();
    const [driversPath, postsPath] = [topicPath(topic, "drivers"), topicPath(topic, "examples")];
    const postsQuery = (label) => ({ from, to, label, order, term });
    const [drivers, ...examples] = await Promise.all([
      get(driversPath, { from, to, limit: DRIVERS, tick }),
      ...SIDES.map((label) => get(postsPath, { ...postsQuery(label), limit: POSTS, tick })),
    ]);
    if (!drivers.enabled) {
      return panel("Why", null, empty("No text is kept", "Drivers and example posts need ", h("code", "examples.enabled"), " in the settings."));
    }
    const side = (label, { posts }) => panel(h("span.key", { class: label }, capitalised(label)),
      exports(`${topic}-${label}-drivers`, driversPath, { from, to, limit: 50, table: label }),
      driverList(drivers[label], label, { chosen: term, onChoose: (term) => change({ term }) }),
      h("div.panel-head", h("h3.muted", term ? `Posts with “${term}”` : "Posts"),
        exports(`${topic}-${label}-posts`, postsPath, { ...postsQuery(label), limit: 200 })),
      posts.length ? postList(posts) : empty(`No ${label} post${term ? " with that" : ""} is kept from this time`));
    return [
      h("div.heading",
        h("div.row", h("h2", `Why: ${period(from, to)}`), badge("approximate", null, "From a sample of the posts. The counts above are exact."),
          chosen && [h("button.small", { onclick: letGo }, "Whole range"), to - from > 60 && h("a.button.small", { href: linkOver({ from, to }) }, "Zoom in")],
          term && h("a.button.small", { id: "any-term", href: linkWith({ term: null }) }, `✕ ${term}`)),
        select({ "aria-label": "Which posts", "data-key": `order-${Boolean(chosen)}`, onchange: ({ target }) => change({ order: target.value }) }, ORDERS, order)),
      h("div.columns", SIDES.map((label, place) => side(label, examples[place]))),
    ];
  });
  return element;
}
