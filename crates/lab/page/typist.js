/** @import { CDPSession } from "playwright-core" */

/** @type {Record<string, {code: string, key: string, text: string, windowsVirtualKeyCode: number}>} */
const KEYS = {
  " ": { code: "Space", key: " ", text: " ", windowsVirtualKeyCode: 32 },
  "\n": { code: "Enter", key: "Enter", text: "\r", windowsVirtualKeyCode: 13 },
  "\b": { code: "Backspace", key: "Backspace", text: "", windowsVirtualKeyCode: 8 },
};

/**
 * A simulated typist. The browser gets real key events that carry their own times, so a busy machine
 * does not change the rhythm, and nobody waits for it.
 */
export class Typist {
  /** In seconds since 1970. It runs ahead, because a page takes any time before its loading for zero. */
  static #clock = Date.now() / 1000 + 600;
  #unsteadiness = 1;

  /**
   * @param {CDPSession} browser
   * @param {{hold: number, gap: number, quirk: number}} habits in seconds, and a seed for each key's own
   */
  constructor(browser, habits) {
    this.browser = browser;
    this.habits = habits;
  }

  /** @param {string} text in lower case */
  async type(text) {
    const events = [...text].flatMap((letter) => {
      const key = KEYS[letter] ?? { code: `Key${letter.toUpperCase()}`, key: letter, text: letter };
      const own = letter.charCodeAt(0) * this.habits.quirk;
      Typist.#clock += this.habits.gap * (1 + 0.35 * Math.sin(own)) * this.#wobble();
      const hold = this.habits.hold * (1 + 0.25 * Math.cos(own)) * this.#wobble();
      return [
        { ...key, type: /** @type {const} */ ("keyDown"), timestamp: Typist.#clock },
        { ...key, type: /** @type {const} */ ("keyUp"), timestamp: Typist.#clock + hold },
      ];
    });
    events.sort((a, b) => a.timestamp - b.timestamp);
    await Promise.all(events.map((event) => this.browser.send("Input.dispatchKeyEvent", event)));
    Typist.#clock += 1;
  }

  /** Near one, from Park and Miller's generator. */
  #wobble() {
    this.#unsteadiness = (this.#unsteadiness * 48271) % 2147483647;
    return 0.88 + (0.24 * this.#unsteadiness) / 2147483647;
  }
}
