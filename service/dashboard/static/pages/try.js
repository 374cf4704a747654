// A box for any sentence, with its explanation.
import { h, patch } from "../core/dom.js";
import { note } from "../core/view.js";
import { correction } from "../parts/correction.js";
import { explain, explanation } from "../parts/explanation.js";
import { empty, heading, panel, problem } from "../parts/layout.js";

const TYPING_MS = 200;
const LINKED_LENGTH = 1000; // a longer text would make an address that servers refuse
const EXAMPLES = ["not bad at all", "I wanted to love it, but it broke in a week", "sooo goood 😍 #bestdayever", "The store opens at nine"];

export default function trySentence(view, scope) {
  const box = h("textarea.sentence", { id: "text", rows: 4, dir: "auto", "aria-label": "Sentence", placeholder: "Type or paste a post" }, view.text);
  const [result, correct] = [h("div.section"), h("div.section")];
  let timer;

  async function show() {
    const text = box.value;
    note({ text: text.length <= LINKED_LENGTH ? text : null });
    const content = text.trim() ? await explain({ text }).then(explanation, problem) : empty("Nothing to read yet", "Its label appears here as you type.");
    if (text !== box.value) return;
    patch(result, content);
    correct.replaceChildren(text.trim() && correction(text));
  }

  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(show, TYPING_MS);
  };
  scope.onClose(() => clearTimeout(timer));
  show();
  const use = (text) => {
    box.value = text;
    show();
  };
  return h("div.stack", heading("Try a sentence", "Scored by the model that the consumers use. Nothing is counted."),
    h("div.columns",
      panel("Text", null, box, h("div.row", EXAMPLES.map((text) => h("button.small", { onclick: () => use(text) }, text)))),
      panel("Explanation", null, result, correct)));
}
