// "Is it you?": ten typings of a phrase are learnt, and each later one is judged.

/** @import { Tone } from "./dom.js" */
/** @import { KeyEvent } from "./keys.js" */
import { drawMeter, drawRhythm } from "./chart.js";
import { byId, inTurn, say } from "./dom.js";
import { KeyLog } from "./keys.js";
import { ask } from "./lab.js";

/** @typedef {{hold: number | null, gap: number | null}[]} Rhythm */
/** @typedef {{finding: keyof typeof FINDINGS, score: number | null, threshold: number, rhythm: Rhythm}} Verdict */

const TYPINGS = 10;
const FEWEST_CHARACTERS = 8;

/** A fast typist's last letter comes up after Enter has gone down. */
const ROLLOVER_MS = 160;

/** @satisfies {Record<string, [string, Tone]>} */
const FINDINGS = {
  learnt: ["Learnt.", ""],
  recognised: ["Recognised", "good"],
  refused: ["Refused", "bad"],
  replay: ["Refused: too exact a repeat to be a hand's.", "bad"],
  mistyped: ["That was not the phrase. Once more.", ""],
  unseen: ["Not seen: it must be typed key by key, on a real keyboard.", ""],
};

const field = byId("phrase", HTMLInputElement);
const status = byId("verdict", HTMLElement);
const meter = byId("meter", SVGElement);
const charts = byId("charts", HTMLElement);
const log = new KeyLog(field);
const run = inTurn(status);

/** @type {{text: string, events: KeyEvent[], rhythm: Rhythm}[]} */
let enrolled = [];

field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  const [text, events] = [field.value, log.take()];
  field.value = "";
  if (text === "") return;
  const released = new Promise((resolve) => setTimeout(resolve, ROLLOVER_MS));
  run(() => released.then(() => judge(text, events)));
});
byId("restart", HTMLButtonElement).addEventListener("click", () => run(restart));
restart();

function restart() {
  enrolled = [];
  log.take();
  field.value = "";
  charts.hidden = true;
  meter.replaceChildren();
  say(status, "");
  showProgress();
  field.focus();
}

/**
 * @param {string} text
 * @param {KeyEvent[]} events
 */
async function judge(text, events) {
  const phrase = enrolled[0]?.text ?? text;
  if ([...phrase].length < FEWEST_CHARACTERS) {
    throw new Error(`That is too short to have much rhythm. Take ${FEWEST_CHARACTERS} characters or more.`);
  }
  /** @type {Verdict} */
  const verdict = await ask("try", { phrase, enrolled: enrolled.map((typing) => typing.events), text, events });
  show(verdict, phrase);
  if (verdict.finding === "learnt") enrolled.push({ text, events, rhythm: verdict.rhythm });
  showProgress();
}

/**
 * @param {Verdict} verdict
 * @param {string} phrase
 */
function show({ finding, score, threshold, rhythm }, phrase) {
  const [words, tone] = FINDINGS[finding];
  say(status, score === null ? words : `${words} (score ${score.toFixed(1)})`, tone);
  if (score === null) meter.replaceChildren();
  else drawMeter(meter, score - threshold, tone);
  if (rhythm.length === 0) return;

  const keys = [...phrase.replaceAll(" ", "␣"), "⏎"];
  const rhythms = [...enrolled.map((typing) => typing.rhythm), rhythm];
  const lines = (/** @type {"hold" | "gap"} */ timing) => rhythms.map((beats) => beats.map((beat) => beat[timing]));
  drawRhythm(byId("holds", SVGElement), keys, lines("hold"), tone);
  drawRhythm(byId("gaps", SVGElement), keys, lines("gap"), tone);
  charts.hidden = false;
}

function showProgress() {
  Object.assign(byId("progress", HTMLProgressElement), { max: TYPINGS, value: enrolled.length });
  byId("learnt", HTMLElement).textContent = `${enrolled.length} of ${TYPINGS} learnt`;
  byId("instruction", HTMLElement).textContent = instruction();
}

function instruction() {
  const phrase = enrolled[0]?.text;
  if (phrase === undefined) {
    return `Think of a phrase of ten characters or more. Type it ${TYPINGS} times at an easy pace, each with Enter.`;
  }
  return enrolled.length < TYPINGS
    ? `Go on typing “${phrase}” at an easy pace, each time with Enter.`
    : `Now type “${phrase}” again, or hand the keyboard to a friend. The verdict is the login module's own.`;
}
