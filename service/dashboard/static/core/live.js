// The server's stream of events, held open while the tab is in view.
import { apiUrl, get } from "./api.js";

const SILENT_MS = 8000; // the server sends about one event a second
const RETRY_MS = 2000;

export const live = { status: null, firing: [], error: null };
const listeners = new Set();
let source, timer;

/** Returns the function that stops listening. */
export function onEvent(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function connect() {
  source?.close();
  clearTimeout(timer);
  // A browser has only six connections to a server, which tabs in the background would use up.
  if (document.hidden) return;
  source = new EventSource(apiUrl("live"));
  source.onmessage = ({ data }) => {
    expectEvent();
    publish({ error: null, changed: [], ...JSON.parse(data) });
  };
  source.onerror = lost;
  expectEvent();
}

function expectEvent() {
  clearTimeout(timer);
  timer = setTimeout(lost, SILENT_MS);
}

function lost() {
  source.close();
  clearTimeout(timer);
  timer = setTimeout(connect, RETRY_MS);
  publish({ error: "The server can't be reached.", changed: [] });
  get("status").catch(() => {}); // leads to the sign-in page if that is why
}

function publish(event) {
  Object.assign(live, event);
  for (const listener of listeners) listener(live);
}

document.addEventListener("visibilitychange", connect);
