// Lets a person give a text its right label, and says what that changes.
import { send } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { plural } from "../core/format.js";
import { linkTo } from "../core/view.js";
import { labelMark, SENTIMENTS } from "./figures.js";
import { form } from "./forms.js";

export const saveLabel = (text, label) => send("POST", "labels", { text, label });

export const untilRetrain = (labels) => (labels > 0 ? `Retraining starts after ${plural(labels, "more label")}.` : "Retraining is due.");

export function correction(text) {
  const saved = h("p", { role: "status" });
  const save = async (values) => {
    const { until_retrain } = await saveLabel(text, values.get("label"));
    patch(saved, [h("strong", `Saved as ${values.get("label")}. `), untilRetrain(until_retrain), " ", h("a", { href: linkTo({ page: "models" }) }, "See the labels")]);
  };
  return h("div.correction", form(save,
    h("div.row", h("h3", "The right label is"), SENTIMENTS.map((label) => h("button", { name: "label", value: label }, labelMark(label))), saved),
    h("p.muted", "A correction keeps this text, with your label, for the next retraining. It changes no count, and no label at once: ",
      "if the retrained model proves better, it takes over for later posts.")));
}
