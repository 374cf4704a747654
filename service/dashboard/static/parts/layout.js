// The pieces that every page is laid out with.
import { apiUrl } from "../core/api.js";
import { h } from "../core/dom.js";

export const heading = (title, subtitle, ...controls) =>
  h("div.heading", h("div", h("h1", title), h("p.muted", subtitle)), h("div.row", controls));

export const panel = (title, actions, ...content) =>
  h("section.panel", h("div.panel-head", h("h2", title), h("div.row", actions)), content);

export const empty = (title, ...advice) => h("div.empty", h("strong", title), h("p", advice));

export const problem = (error) => h("p.problem", { role: "alert" }, error.message);

export const badge = (text, kind, title) => h("span.badge", { class: kind, title }, text);

/** Links that save an API answer. `name` is the file's, and says what they save to a screen reader. */
export function exports(name, path, query = {}) {
  const link = (format, more) =>
    h("a", { href: apiUrl(path, { ...query, ...more }), download: `${name}.${format}`, "aria-label": `Save ${name} as ${format}` },
      format.toUpperCase());
  return h("span.exports", link("csv", { format: "csv" }), link("json"));
}

/** Each column is [title, row => cell, class]. */
export function table(columns, rows) {
  return h("div.scroll", { tabindex: 0 }, h("table",
    h("thead", h("tr", columns.map(([title, , kind]) => h("th", { class: kind, scope: "col" }, title)))),
    h("tbody", rows.map((row) => h("tr", columns.map(([title, cell, kind]) => h("td", { class: kind, "data-title": title }, [cell(row)])))))));
}
