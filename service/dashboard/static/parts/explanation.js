// Why a text got its label.
import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, percent, signed } from "../core/format.js";
import { SENTIMENTS, split } from "./figures.js";
import { table } from "./layout.js";

const STRONGEST = 7;
const CLASSIFIERS = { maxent: "MaxEnt", nb: "Naive Bayes" };

export const explain = ({ text, lang }, topic) => send("POST", "score", { text, lang: lang || undefined }, { explain: true, topic });

export function explanation({ label, probabilities, explanation }) {
  const verdict = h("span.figure.verdict", { class: label }, capitalised(label));
  if (!probabilities) return [verdict, h("p.muted", "The model can't read this language, so the post counts in the volume and not in the sentiment.")];
  const leading = explanation.nb.weight > explanation.maxent.weight ? explanation.nb : explanation.maxent;
  // Beside lexicons a word's own weight only corrects theirs, and can have the other sign: "great" would be tinted negative.
  const listed = leading.parts.some(({ kind }) => kind === "lexicon");
  return [
    h("div.panel-head", verdict, h("div.row.muted", SENTIMENTS.map((name) => h("span.key", { class: name }, `${percent(probabilities[name])} ${name}`)))),
    split(probabilities),
    h("div", h("h3.muted", "As the model read it, and how each word leans"), terms(explanation.tokens, (listed ? explanation.nb : leading).parts)),
    h("div", h("h3.muted", "What weighed most, negative to the left and positive to the right"), pulls(leading.parts),
      listed && h("p.muted", "A word on those lists gets most of its weight there. Its own bar only adjusts that.")),
    Object.entries(CLASSIFIERS).map(([key, title]) => account(title, explanation[key])),
  ];
}

const side = (score) => (score < 0 ? "negative" : "positive");
const nameOf = ({ term, negated }) => (negated ? `NOT_${term}` : term);

/** Each term, tinted by its own weight and half that of each pair that it is in. */
function terms(tokens, parts) {
  const scores = new Map(parts.filter(({ kind }) => kind === "word" || kind === "bigram").map(({ feature, score }) => [feature, score]));
  const of = (...run) => (run.every(Boolean) && scores.get(run.map(nameOf).join(" "))) || 0;
  return h("p.terms", { dir: "auto" }, tokens.map((token, place) => {
    const score = of(token) + (of(tokens[place - 1], token) + of(token, tokens[place + 1])) / 2;
    const remarks = [
      token.negated && "negated", token.conceded && "before a “but”", !token.known && "unknown",
      token.known && token.term !== token.written && `written “${token.written}”`,
    ];
    return h("span.term", { class: side(score), "--strength": Math.min(Math.abs(score) / 2, 1), title: [signed(score), ...remarks].filter(Boolean).join(", ") },
      token.negated && h("small", "not"), token.known ? token.term : h("span.unknown", token.written));
  }));
}

/** A lexicon's many features mean little one by one, so they are shown as one. */
function pulls(parts) {
  const listed = parts.filter(({ kind }) => kind === "lexicon").reduce((sum, { score }) => sum + score, 0);
  const strongest = [...parts.filter(({ kind }) => kind === "word" || kind === "bigram"), { feature: "(lists of sentiment words)", score: listed }]
    .filter(({ score }) => Math.abs(score) >= 0.01).sort((a, b) => Math.abs(b.score) - Math.abs(a.score)).slice(0, STRONGEST);
  const most = Math.max(1, ...strongest.map(({ score }) => Math.abs(score)));
  return h("ol.drivers", strongest.map(({ feature, score }) =>
    h("li.driver", { class: side(score) }, h("span.text", feature), h("span.pull", { "--pull": score / most }), h("span.number", signed(score)))));
}

function account(title, { label, score, weight, parts }) {
  const byClass = Object.keys(parts[0]?.by_class ?? {}).map((name) => [name, (part) => signed(part.by_class[name]), "number"]);
  return h("details", h("summary", `${title}: ${label}, log odds ${signed(score)}, ${percent(weight)} of the blend`),
    h("div.tall", table([["Feature", ({ feature }) => feature, "wide"], ["Kind", ({ kind }) => kind], ...byClass], parts)));
}
