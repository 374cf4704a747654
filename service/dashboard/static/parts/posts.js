// Example posts. A click on one opens its explanation.
import { get, topicPath } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { ago } from "../core/times.js";
import { labelMark } from "./figures.js";
import { openPost } from "./post_dialog.js";

export async function newestNegative(topic, tick) {
  return (await get(topicPath(topic, "examples"), { label: "negative", limit: 1, tick })).posts[0];
}

export function postList(posts, { labelled = false, topic } = {}) {
  return h("ul.post-list", posts.map((post) =>
    h("li", { "data-key": post.id ?? post.text }, h("button.post", { onclick: () => openPost(post, topic) },
      h("span.text", { dir: "auto" }, post.text),
      h("span.row.muted", labelled && labelMark(post.label), byline(post),
        post.repeats > 1 && h("span.badge", { title: "Times this text is among the kept posts" }, `× ${count(post.repeats)}`))))));
}

const byline = ({ author, time, repost }) => h("span.text", [author, time && ago(time), repost && "repost"].filter(Boolean).join(" · "));
