// The list of topics, and the way to add, edit and remove them.
import { get, send, topicPath } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { linkTo } from "../core/view.js";
import { confirmButton } from "../parts/forms.js";
import { badge, exports, heading, panel, table } from "../parts/layout.js";
import { topicEditor } from "../parts/topic_editor.js";

const OWNERS = { "built-in": "built in", settings: "set in the settings file" };

export default function topics(view, scope) {
  let filling = false;
  const actions = ({ name, read_only, owner }) => (read_only ? h("span.muted", OWNERS[owner]) : [
    h("a.button.small", { href: linkTo({ page: "topics", edit: name }), "aria-label": `Edit ${name}` }, "Edit"), " ",
    confirmButton("Remove", name, "Its counts are deleted too.", () => send("DELETE", topicPath(name)).then(() => scope.refresh())),
  ]);
  const list = scope.section(async (tick) => {
    const { topics, backfill } = await get("topics", { tick });
    filling = backfill != null;
    return panel(`${count(topics.length)} ${topics.length === 1 ? "topic" : "topics"}`, exports("topics", "topics"), table([
      ["Name", ({ name }) => h("a", { href: linkTo({ topic: name }) }, name)], ["Rule", rule, "wide"],
      ["Its past", (topic) => past(topic, backfill)], ["", actions, "number"],
    ], topics), topics.some(({ needs_backfill, filling }) => needs_backfill && !filling) && h("p.muted",
      h("code", "moodwire up"), " fills a topic's past from its files by itself. With Kafka, run ", h("code", "moodwire topics backfill NAME"), "."));
  }, () => filling);
  return h("div.stack", heading("Topics", "A post counts for every topic whose rule it matches"), topicEditor(scope, view.edit), list);
}

function rule({ rule, owner, neutral_words }) {
  return [
    rule ? h("code", rule) : h("span.muted", owner === "built-in" ? "Every post" : "Filled by a file's topic column"),
    neutral_words.length > 0 && h("div.muted", `Read as neutral: ${neutral_words.join(", ")}`),
  ];
}

function past({ name, filling, needs_backfill }, backfill) {
  if (!filling) return needs_backfill ? badge("not filled", "warn", "Earlier posts were counted before this rule") : h("span.muted", "counted");
  const { records_read: read = 0, records_left: left } = backfill?.topics.includes(name) ? backfill : {};
  return [h("progress", { "aria-label": "Filling", value: left != null && read, max: read + left || 1 }), h("span.muted", ` ${count(read)} records read`)];
}
