// Models, the labels that they are retrained on, and records that could not be read.
import { get, send } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { count, percent } from "../core/format.js";
import { dateTime } from "../core/times.js";
import { confirmButton } from "../parts/forms.js";
import { labelPanels } from "../parts/label_panels.js";
import { badge, empty, exports, heading, panel, problem, table } from "../parts/layout.js";

const SHOWN = 20;
const TAKES_OVER = "Consumers take it up within seconds. Counts so far stay as they are.";

export default function models(view, scope) {
  const post = (path) => send("POST", path).then(() => scope.refresh());
  const message = h("span", { role: "status" });
  const retrain = () => post("retrain").then(() => h("span.muted", "Asked. The decision appears below."), problem).then((text) => patch(message, text));

  const registry = scope.section(async (tick) => {
    const { versions, decisions, previous, held } = await get("models", { tick });
    const promote = ({ version, active }) => !active && confirmButton("Promote", version, TAKES_OVER, () => post(`models/${version}/promote`));
    return [
      panel("Models", [previous && confirmButton("Roll back", `to ${previous}`, TAKES_OVER, () => post("models/rollback")), exports("models", "models", { table: "versions" })],
        versions.length ? table([...VERSION_COLUMNS, ["", promote, "number"]], versions) : empty("No model is stored yet", "The first consumer to start stores its own."),
        held && h("p.muted", "The rollback holds until there are new labels, or a model is promoted.")),
      decisions.length > 0 && panel("Retraining", exports("decisions", "models", { table: "decisions" }), table(DECISION_COLUMNS, decisions.slice(0, 5))),
    ];
  });
  const deadLetters = scope.section(async (tick) => {
    const { dead_letters: letters } = await get("dead-letters", { limit: SHOWN, tick });
    return panel(letters.length < SHOWN ? "Dead letters" : `The newest ${SHOWN} dead letters`, exports("dead-letters", "dead-letters"),
      letters.length ? table(LETTER_COLUMNS, letters) : empty("Every record could be read", "One that can't is listed here with its position and the reason."));
  });
  return h("div.stack", heading("Models", "What scores the posts, what it learns from, and what could not be read",
    message, h("button", { onclick: retrain }, "Retrain now")), registry, labelPanels(scope), deadLetters);
}

const VERSION_COLUMNS = [
  ["Version", ({ version, active, previous }) => [h("code", version), " ", active && badge("active", "good"), previous && badge("previous")]],
  ["Origin", ({ origin }) => origin],
  ["Stored", ({ created_at }) => dateTime(created_at)],
  ["Labels", ({ labels }) => count(labels), "number"],
  ["Against the model before it", ({ scores, reason }) => [
    h("div.row", scores.map(({ name, active, candidate }) => badge(`${name} ${percent(active, 1)} → ${percent(candidate, 1)}`))), h("div.muted", reason),
  ], "wide"],
];

const DECISION_COLUMNS = [
  ["When", ({ at }) => dateTime(at)],
  ["Outcome", ({ promoted }) => (promoted ? badge("promoted", "good") : badge("not promoted"))],
  ["Labels", ({ labels }) => count(labels), "number"],
  ["Why", ({ reason }) => reason, "wide"],
];

const LETTER_COLUMNS = [
  ["When", ({ time }) => dateTime(time)], ["Position", ({ position }) => position], ["Reason", ({ reason }) => reason, "wide"],
  ["The record's start", ({ record }) => h("code", record.slice(0, 300)), "wide"],
];
