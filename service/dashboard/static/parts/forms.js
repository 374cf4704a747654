// Forms, dialogs and buttons that change something.
import { h, patch } from "../core/dom.js";
import { problem } from "./layout.js";

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small.muted", hint));

/** `options` are [value, title] pairs. */
export const select = (attributes, options, chosen) =>
  h("select", attributes, options.map(([value, title]) => h("option", { value, selected: value === chosen }, title)));

/** A form that hands its values to `submit`, and shows the error that this throws. */
export function form(submit, ...content) {
  const message = h("div.section");
  let busy = false;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    patch(message, null);
    try {
      await submit(new FormData(event.target, event.submitter));
    } catch (error) {
      patch(message, problem(error));
    }
    busy = false;
  };
  return h("form.stack", { onsubmit }, content, message);
}

/** Opens a modal dialog. `content` is given the function that closes it. */
export function openDialog(title, content) {
  const close = () => dialog.close();
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() },
    h("div.panel-head", h("h2", title), h("button.quiet", { onclick: close, "aria-label": "Close" }, "✕")),
    h("div.stack", content(close)));
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return dialog;
}

/** A button that asks before it acts. */
export function confirmButton(verb, subject, consequence, act) {
  const onclick = () => openDialog(`${verb} ${subject}?`, (close) =>
    form(() => act().then(close), h("p", consequence),
      h("div.row", h("button.primary", verb), h("button", { type: "button", onclick: close, autofocus: true }, "Cancel"))));
  return h("button.small", { onclick, "aria-label": `${verb} ${subject}` }, verb);
}
