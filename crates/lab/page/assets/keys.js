/** @typedef {{code: string, action: "press" | "repeat" | "release", ms: number}} KeyEvent */

/** The key events of one field, and of nothing else on the page. */
export class KeyLog {
  /** @type {KeyEvent[]} */
  events = [];
  /**
   * For each key that is down, the typing that its press belongs to.
   * @type {Map<string, KeyEvent[]>}
   */
  #held = new Map();

  /** @param {HTMLElement} field */
  constructor(field) {
    field.addEventListener("keydown", ({ code, repeat, timeStamp }) => {
      if (repeat && this.#held.get(code) !== this.events) return;
      this.#held.set(code, this.events);
      this.events.push({ code, action: repeat ? "repeat" : "press", ms: timeStamp });
    });
    // Tab comes up in another field than it went down in.
    window.addEventListener("keyup", ({ code, timeStamp }) => {
      this.#held.get(code)?.push({ code, action: "release", ms: timeStamp });
      this.#held.delete(code);
    });
  }

  get presses() {
    return this.events.filter((event) => event.action === "press").length;
  }

  /** Begins a new typing. The old one still gets the releases of keys that are down. */
  take() {
    const { events } = this;
    this.events = [];
    return events;
  }
}
