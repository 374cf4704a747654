// Times in the view's zone.
import { NOTHING, plural } from "./format.js";
import { currentView } from "./view.js";

export const STEP_SECONDS = { minute: 60, quarter: 900, hour: 3600, day: 86_400 };

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const DATE = { day: "numeric", month: "short" };
const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const formats = new Map();

export const seconds = (time) => (typeof time === "number" ? time : Date.parse(time) / 1000);

/** The address's, if there is such a zone, or else the browser's. */
export function zone() {
  const { tz = OWN_ZONE } = currentView();
  try {
    format(0, CLOCK, tz);
    return tz;
  } catch {
    return OWN_ZONE;
  }
}

function format(time, options, timeZone = zone(), locale = "en-GB") {
  const key = JSON.stringify([options, timeZone, locale]);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale, { ...options, timeZone }));
  return formats.get(key).format(seconds(time) * 1000);
}

export const clock = (time, timeZone) => format(time, CLOCK, timeZone);

/** With the year, unless it is this one or not wanted. */
export function date(time, timeZone, withYear = true) {
  const [year, thisYear] = [time, Date.now() / 1000].map((at) => format(at, { year: "numeric" }, timeZone));
  return format(time, DATE, timeZone) + (year === thisYear || !withYear ? "" : ` ${year}`);
}

export const dateTime = (time, timeZone) => (time == null ? NOTHING : `${date(time, timeZone)}, ${clock(time, timeZone)}`);

export function period(from, to, timeZone) {
  const [first, last] = [date(from, timeZone), date(seconds(to) - 1, timeZone)];
  if (clock(from, timeZone) === "00:00" && clock(to, timeZone) === "00:00") return first === last ? first : `${first} – ${last}`;
  return `${dateTime(from, timeZone)} – ${first === last ? clock(to, timeZone) : dateTime(to, timeZone)}`;
}

/** As a datetime-local input wants it. */
export const wallTime = (time, timeZone) => format(time, { dateStyle: "short", timeStyle: "short" }, timeZone, "sv-SE").replace(" ", "T");

export function duration(length) {
  const units = [["year", 31_557_600], ["day", 86_400], ["hour", 3600], ["minute", 60]];
  const [name, size] = units.find(([, size]) => length >= 2 * size) ?? ["second", 1];
  return plural(Math.round(length / size), name);
}

export function ago(time) {
  const age = Date.now() / 1000 - seconds(time);
  return age < 120 ? "just now" : age < 86_400 ? `${duration(age)} ago` : dateTime(time);
}
