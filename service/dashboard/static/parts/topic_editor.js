// The form for a topic, beside a preview of its rule on recent posts.
import { get, send, topicPath } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { count } from "../core/format.js";
import { go, linkTo } from "../core/view.js";
import { field, form } from "./forms.js";
import { empty, panel, problem } from "./layout.js";
import { postList } from "./posts.js";

const TYPING_MS = 250;
const SYNTAX = ["A space is AND. Also ", ["OR", "-not", "(groups)", '"a phrase"', "delay*", "#tag", "@handle", "lang:en", "from:name", "is:retweet"]];

/** Edits the topic of that name, or without one adds a topic. */
export function topicEditor(scope, editing) {
  const name = h("input", { name: "name", required: true, maxlength: 80, autocomplete: "off", value: editing, readonly: Boolean(editing) });
  const rule = h("textarea.code", { name: "rule", required: true, rows: 3, spellcheck: "false", autocapitalize: "off", placeholder: '(acme OR @acme_help OR "acme air") -is:retweet' });
  const neutral = h("input", { name: "neutral", autocomplete: "off", placeholder: "sweet, dreams" });
  const preview = h("div.section.tall", { "aria-live": "polite" });
  let timer;

  async function showPreview() {
    const draft = rule.value;
    const content = draft.trim()
      ? await send("POST", "rules/preview", { rule: draft }).then((found) => matches(found, widen), (error) => fault(error, draft))
      : empty("Type a rule", "The recent posts that it matches appear here.");
    if (draft === rule.value) patch(preview, content);
  }

  function widen(term) {
    // Inside a leading group of alternatives, the term keeps the conditions that follow the group.
    const grouped = rule.value.replace(/^\s*\(([^()]*)\)/, (_, inside) => `(${inside} OR ${term})`);
    rule.value = grouped === rule.value ? `${rule.value.trim()} OR ${term}` : grouped;
    rule.focus();
    showPreview();
  }

  async function save() {
    const definition = { rule: rule.value, neutral_words: neutral.value.split(",").map((word) => word.trim()).filter(Boolean) };
    await (editing ? send("PUT", topicPath(editing), definition) : send("POST", "topics", { name: name.value.trim(), ...definition }));
    go(linkTo({ page: "topics" }));
  }

  rule.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(showPreview, TYPING_MS);
  };
  scope.onClose(() => clearTimeout(timer));
  showPreview();
  if (editing) {
    get(topicPath(editing)).then((topic) => {
      [rule.value, neutral.value] = [topic.rule, topic.neutral_words.join(", ")];
      rule.focus();
      showPreview();
    }, (error) => patch(preview, problem(error)));
  }

  return h("div.columns",
    panel(editing ? `Edit ${editing}` : "Add a topic", null, form(save,
      field("Name", name),
      field("Rule", rule, [SYNTAX[0], SYNTAX[1].map((example) => [h("code.chip", example), " "])]),
      field("Words to read as neutral", neutral, "Optional, with commas between. For a name such as Sweet Dreams or Killer Burger."),
      h("div.row", h("button.primary", editing ? "Save" : "Add topic"), editing && h("a.button", { href: linkTo({ page: "topics" }) }, "Cancel")))),
    panel("Preview", null, preview));
}

function matches({ searched, matched, posts, suggestions }, widen) {
  if (!searched) return empty("No recent posts are kept to try it on", "The rule is valid, and can be saved.");
  return [
    h("p", h("strong", count(matched)), ` of ${count(searched)} recent posts match.`),
    suggestions.length > 0 && h("div.row", h("span.muted", "Not matched, but close:"), suggestions.map(({ term, posts }) =>
      h("button.small", { onclick: () => widen(term), title: "Add to the rule" }, `+ ${term}`, h("span.muted", count(posts))))),
    postList(posts, { labelled: true }),
  ];
}

/** The rule with the faulty place marked. The API counts characters, which a string's indexes don't. */
function fault(error, rule) {
  const { position, problem: message } = error.body ?? {};
  if (position == null) return problem(error);
  const characters = [...rule];
  return h("div.problem", { role: "alert" }, h("p", message),
    h("p.code.faulty", characters.slice(0, position).join(""), h("mark", characters[position] ?? " "), characters.slice(position + 1).join("")));
}
