// An alert, wherever it is shown.
import { h } from "../core/dom.js";
import { ago, seconds } from "../core/times.js";
import { linkTo } from "../core/view.js";
import { badge } from "./layout.js";

const LEAD_SECONDS = 3600;
const LISTED = 4;

/** A link to its topic's chart, from a while before it began. */
export function alertLink({ topic, started_at, resolved_at }) {
  const start = seconds(started_at);
  const margin = Math.max(LEAD_SECONDS, seconds(resolved_at ?? Date.now() / 1000) - start) / 2;
  const minute = (time) => time - (time % 60);
  return linkTo({ topic, from: minute(start - margin), to: resolved_at && minute(seconds(resolved_at) + margin) });
}

/** A topic's trouble that shows in `all` too counts once, under the topic. */
export function distinct(alerts) {
  const hasTwin = (one) => alerts.some((other) => other.folded_into === one.id || other.id === one.folded_into);
  return alerts.filter((alert) => alert.topic !== "all" || !hasTwin(alert));
}

export function firingList(alerts) {
  const own = distinct(alerts);
  return [own.slice(0, LISTED).map(banner), own.length > LISTED && h("a", { href: linkTo({ page: "alerts" }) }, `${own.length - LISTED} more are firing`)];
}

const banner = (alert) =>
  h("a.alert", { href: alertLink(alert), "data-key": alert.id },
    badge(`⚠ ${alert.kind}`, "firing"), h("strong", alert.topic),
    h("span.grow", alert.summary, alert.drivers.length > 0 && h("span.muted", ` · ${alert.drivers.slice(0, 3).join(", ")}`)),
    alert.silenced && badge("silenced"), h("span.muted", ago(alert.fired_at)));
