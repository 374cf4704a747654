// One post with its explanation, and the way to correct it.
import { h, patch } from "../core/dom.js";
import { dateTime } from "../core/times.js";
import { correction } from "./correction.js";
import { explain, explanation } from "./explanation.js";
import { openDialog } from "./forms.js";
import { problem } from "./layout.js";

/** With a topic, the post is read as that topic reads it. */
export async function openPost(post, topic) {
  const account = h("div.section", h("p.loading", "Loading…"));
  const title = [post.author || "A post", post.time && dateTime(post.time)].filter(Boolean).join(", ");
  openDialog(title, () => [h("blockquote.text", { dir: "auto" }, post.text), account, correction(post.text)]);
  patch(account, await explain(post, topic).then((result) => [
    result.label !== post.label && h("p.muted", `It was counted as ${post.label}, with another model or other neutral words. It now reads:`),
    explanation(result),
  ], problem));
}
