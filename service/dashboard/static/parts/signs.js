// Says plainly when the figures on the page are not live, whole or real.
import { h } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { ago, dateTime, duration, seconds } from "../core/times.js";

const BEHIND_RECORDS = 2000; // a busy consumer always has a few to go
const STALE_SECONDS = 300;
const STALE_GAPS = 20; // of the feed's usual gap between posts, so that a quiet feed isn't called stale
const ARCHIVE_SECONDS = 86_400;
const GAP_SHOWN_SECONDS = 7 * 86_400;

const sign = (kind, title, ...text) => h("p.sign", { class: kind }, h("strong", title), " ", text);

/** [kind, title, sentence] */
function feedState({ error, status }) {
  if (error) return ["bad", "Offline", `${error} The figures shown may be old. Trying again…`];
  if (!status) return ["idle", "Connecting"];
  if (!status.consumers) return ["bad", "No consumer", "Nothing is counting posts. Start “moodwire consume”."];
  const lags = Object.values(status.lag);
  const left = lags.reduce((sum, lag) => sum + lag, 0);
  if (left > BEHIND_RECORDS) return ["warn", "Behind", `${plural(left, "record")} to go, so the newest figures are too low.`];
  if (lags.includes(null)) return ["warn", "Behind", "Not everything has been read yet, so the figures may be too low."];
  if (!status.posts) return ["idle", "Waiting for posts"];
  const [oldest, newest] = [status.oldest_post_at, status.newest_post_at].map(seconds);
  const age = Date.now() / 1000 - newest;
  if ("files" in status.lag && age > STALE_SECONDS || age - status.freshness_seconds > ARCHIVE_SECONDS) {
    return ["idle", "Archive", `The newest post is from ${dateTime(newest)}, and ranges end there.`];
  }
  const usualGap = Math.min((newest - oldest) / status.posts, ARCHIVE_SECONDS / STALE_GAPS);
  if (status.freshness_seconds > Math.max(STALE_SECONDS, STALE_GAPS * usualGap)) {
    return ["warn", "Stale", `No post has arrived for ${duration(status.freshness_seconds)}. Check what feeds Moodwire.`];
  }
  return ["good", "Live"];
}

export function feedSign(live) {
  const [kind, title] = feedState(live);
  return h("span.feed", { class: kind }, title);
}

export function signs(live) {
  const [kind, title, sentence] = feedState(live);
  const { generated, problems = [], gaps = [] } = live.status ?? {};
  const [gap, ...earlier] = gaps.filter(({ noticed_at }) => seconds(noticed_at) > Date.now() / 1000 - GAP_SHOWN_SECONDS);
  return [
    sentence && sign(kind, `${title}.`, sentence),
    problems.map((text) => sign("bad", "Problem.", text)),
    gap && sign("warn", "Gap.", `${gap.partition} lost ${gap.records == null ? "records" : plural(gap.records, "record")} `,
      `(${gap.reason}; noticed ${ago(gap.noticed_at)}), so counts from then are not exact.`,
      earlier.length > 0 && ` The API's status lists ${count(earlier.length)} more.`),
    generated && sign("idle", "Generated sample.", "These posts and brands are made up. For real ones, run ",
      h("code", "moodwire up FILE"), " or ", h("code", "moodwire up --source bluesky"), "."),
  ];
}

export function totals(status) {
  return status && [
    plural(status.posts, "post"), plural(status.duplicates, "duplicate"), plural(status.dead_letters, "dead letter"),
    status.model_version && `model ${status.model_version}`,
  ].filter(Boolean).join(" · ");
}
