// Numbers as people read them.

export const NOTHING = "–";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const rough = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

export const count = (value) => (value == null ? NOTHING : Math.round(value).toLocaleString("en"));
export const shortCount = (value) => (value < 10_000 ? count(value) : compact.format(value));
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share, digits = 0) => (Number.isFinite(share) ? `${(share * 100).toFixed(digits)}%` : NOTHING);
export const signedPercent = (share) => (share == null ? NOTHING : share >= 2 ? `×${rough.format(share + 1)}` : `${signed(share * 100, 0)}%`);
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export function signed(value, digits = 2) {
  if (value == null) return NOTHING;
  const size = Math.abs(value).toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return (Number(size) === 0 ? "" : value < 0 ? "−" : "+") + size;
}

export function rate(posts, seconds) {
  const units = [["a minute", 60], ["an hour", 3600], ["a day", 86_400]];
  const [name, length] = units.find(([, length]) => posts * length >= seconds) ?? units.at(-1);
  const value = (posts * length) / seconds;
  return `${value < 10 ? rough.format(value) : shortCount(value)} ${name}`;
}

/** The colour class of a net sentiment or of its change. */
export const tone = (value) => (value >= 0.05 ? "positive" : value <= -0.05 ? "negative" : "neutral");
