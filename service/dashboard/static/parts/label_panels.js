// The labels that people have given, beside the posts that are most worth one.
import { apiUrl, get, send } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { ago } from "../core/times.js";
import { saveLabel, untilRetrain } from "./correction.js";
import { labelMark, SENTIMENTS } from "./figures.js";
import { confirmButton } from "./forms.js";
import { empty, exports, panel, problem } from "./layout.js";

const SHOWN = 6;

export function labelPanels(scope) {
  const given = scope.section(async (tick) => {
    const { labels, total, by_label, until_retrain, worker_running } = await get("labels", { limit: SHOWN, tick });
    const remove = (text) => confirmButton("Remove", "this label", text, () => send("POST", "labels/delete", { text }).then(() => given.refresh()));
    const save = (as) => h("a", { href: apiUrl("labels/export", { as }), download: `labels.${as}`, "aria-label": `Save all labels as ${as}` }, as.toUpperCase());
    return panel(plural(total, "label"), h("span.exports", save("csv"), save("jsonl")),
      h("p.row.muted", SENTIMENTS.map((label) => h("span.key", { class: label }, `${count(by_label[label])} ${label}`))),
      h("p.muted", worker_running ? untilRetrain(until_retrain) : ["No worker is running to learn from them. Start ", h("code", "moodwire retrain"), "."]),
      total ? h("ul.post-list", labels.map(({ text, label, at }) => item(text, [labelMark(label), ago(at)], remove(text))))
        : empty("No labels yet", "Click a post on any topic's page to correct it, or label those suggested here."));
  });
  return h("div.columns", suggestions(given.refresh), given);
}

/** Read only when asked for, so that a post never moves away under the pointer. */
function suggestions(onSaved) {
  const list = h("div.section", h("p.loading", "Loading…"));
  const fail = (error) => patch(list, problem(error));
  let posts = [];
  const show = () => patch(list, h("ul.post-list", posts.map((post) => item(post.text, [labelMark(post.label), post.reason],
    SENTIMENTS.map((label) => h("button.small", { onclick: () => save(post, label).catch(fail) }, labelMark(label)))))));
  const read = async () => {
    const answer = await get("labels/suggestions", { limit: SHOWN });
    posts = answer.posts;
    if (posts.length) show();
    else patch(list, empty("Nothing to suggest", answer.enabled ? "Suggestions come from recent posts." : "Example posts are switched off."));
  };
  const save = async (post, label) => {
    await saveLabel(post.text, label);
    posts = posts.filter((other) => other !== post);
    onSaved();
    await (posts.length ? show() : read());
  };
  read().catch(fail);
  return panel("Most worth labelling", exports("suggestions", "labels/suggestions"), list);
}

const item = (text, remarks, actions) =>
  h("li.post", { "data-key": text }, h("span.text", { dir: "auto" }, text), h("div.panel-head", h("span.row.muted", remarks), h("div.row", actions)));
