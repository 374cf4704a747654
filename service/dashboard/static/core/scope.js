// What a page keeps reading from the API while it is shown.
import { problem } from "../parts/layout.js";
import { h, patch } from "./dom.js";
import { live, onEvent } from "./live.js";

export class Scope {
  closed = false;
  #cleanups = [];
  #refreshers = [];

  onClose(cleanup) {
    this.#cleanups.push(cleanup);
  }

  close() {
    this.closed = true;
    for (const cleanup of this.#cleanups) cleanup();
  }

  listen(listener) {
    this.onClose(onEvent(listener));
  }

  /** Reads everything afresh, as after a change made on this page. */
  refresh() {
    for (const refresh of this.#refreshers) refresh();
  }

  /**
   * Runs `read(tick)` now, on each slow tick, and on each event for which `isUrgent` holds; one run at a time.
   * Passing the tick on to the API lets all open dashboards share one answer. Returns a way to read afresh.
   */
  watch(read, isUrgent = () => false) {
    let running = false, next = null, slowTick = live.slow_tick;
    const run = async (tick) => {
      next = { tick };
      if (running) return;
      running = true;
      try {
        while (next && !this.closed) {
          const { tick } = next;
          next = null;
          await read(tick);
        }
      } finally {
        running = false;
      }
    };
    this.listen((event) => {
      if (!event.error && (event.slow_tick !== slowTick || isUrgent(event))) run(event.tick);
      slowTick = event.slow_tick;
    });
    const refresh = () => run();
    this.#refreshers.push(refresh);
    refresh();
    return refresh;
  }

  /** An element that holds `await render(tick)`. Through an outage it keeps what it last showed. */
  section(render, isUrgent) {
    const element = h("div.section", h("p.loading", "Loading…"));
    let shown = false;
    element.refresh = this.watch(async (tick) => {
      try {
        patch(element, await render(tick));
        shown = true;
      } catch (error) {
        if (!shown || error.status < 500) patch(element, problem(error));
      }
    }, isUrgent);
    return element;
  }
}
