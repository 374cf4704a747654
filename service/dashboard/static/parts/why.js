// What is behind a range of a topic: its drivers and example posts, one label at a time.
import { get, topicPath } from "../core/api.js";
import { h } from "../core/dom.js";
import { period } from "../core/times.js";
import { currentView, note } from "../core/view.js";
import { driverList } from "./drivers.js";
import { labelMark, SENTIMENTS } from "./figures.js";
import { select } from "./forms.js";
import { badge, empty, exports, panel } from "./layout.js";
import { postList } from "./posts.js";
import { linkOver } from "./range_controls.js";

const DRIVERS = 5;
const POSTS = 15;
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
    const { term, label = "negative", order = chosen ? "typical" : "newest" } = currentView();
    const [driversPath, postsPath] = [topicPath(topic, "drivers"), topicPath(topic, "examples")];
    const postsQuery = { from, to, label, order, term };
    const [drivers, { posts }] = await Promise.all([
      get(driversPath, { from, to, limit: DRIVERS, tick }), get(postsPath, { ...postsQuery, limit: POSTS, tick })]);
    if (!drivers.enabled) {
      return panel("Why", null, empty("No text is kept", "Drivers and example posts need ", h("code", "examples.enabled"), " in the settings."));
    }
    return panel(`Why: ${period(from, to)}`,
      chosen && [to - from > 60 && h("a.button.small", { href: linkOver({ from, to }) }, "Zoom in"), h("button.small", { onclick: letGo }, "Whole range")],
      h("div.segments", { role: "group", "aria-label": "Label" }, SENTIMENTS.map((name) =>
        h("button", { "aria-current": name === label && "true", onclick: () => change({ label: name, term: null }) }, labelMark(name)))),
      drivers[label] && h("div", { "data-key": "drivers" },
        h("div.panel-head", h("h3", "Drivers ", badge("approximate", null, "From a sample of the posts. The counts are exact.")),
          exports(`${topic}-${label}-drivers`, driversPath, { from, to, limit: 50, table: label })),
        driverList(drivers[label], label, { chosen: term, onChoose: (term) => change({ term }) })),
      h("div.panel-head", { "data-key": "order" },
        h("div.row", select({ class: "small", "aria-label": "Which posts", onchange: ({ target }) => change({ order: target.value }) }, ORDERS, order),
          term && h("button.small", { onclick: () => change({ term: null }), "aria-label": `Stop asking for ${term}` }, `${term} ✕`)),
        exports(`${topic}-${label}-posts`, postsPath, { ...postsQuery, limit: 200 })),
      posts.length ? postList(posts, { topic }) : empty(`No ${label} post${term ? " with that" : ""} is kept from this time`));
  });
  element.classList.add("why");
  return element;
}
