// Calls to the JSON API. Addresses are relative, so the pages work under a proxy's path too.

class ApiError extends Error {
  constructor(status, body) {
    super(describe(body?.detail) ?? `The server answered ${status}.`);
    Object.assign(this, { status, body });
  }
}

/** Values that are null, undefined or empty are left out. */
export function queryString(values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== ""));
  return query.size ? `?${query}` : "";
}

export const apiUrl = (path, query = {}) => `api/v1/${path}${queryString(query)}`;
export const topicPath = (name, part) => `topics/${encodeURIComponent(name)}${part ? `/${part}` : ""}`;

const reads = new Set();
/** Settles when the reads now under way have. */
export const answered = () => Promise.allSettled(reads);

export function get(path, query) {
  const read = call(apiUrl(path, query)).finally(() => reads.delete(read));
  reads.add(read);
  return read;
}

export function send(method, path, body, query) {
  return call(apiUrl(path, query), { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

async function call(url, options) {
  const response = await fetch(url, { cache: "no-store", ...options }).catch(() => {
    throw new Error("The server can't be reached.");
  });
  if (response.status === 401) location.reload(); // which shows the sign-in page, at this same address
  const body = await response.json().catch(() => null);
  if (!response.ok) throw new ApiError(response.status, body);
  return body;
}

function describe(detail) {
  return Array.isArray(detail) ? detail.map(({ loc, msg }) => `${loc.at(-1)}: ${msg}`).join(". ") : detail;
}
