// "Who is typing?": excerpts are saved under names, and a model of them follows the typing.

/** @import { KeyEvent } from "./keys.js" */
import { byId, create, inTurn, say } from "./dom.js";
import { KeyLog } from "./keys.js";
import { ask } from "./lab.js";

/** @typedef {{typist: string, votes: number, evidence: number}} Tally */
/** @typedef {{windows: number, tallies: [Tally, ...Tally[]]}} Vote */

const EXCERPTS = [
  "The ferry left at seven, and by the time the fog had lifted there was nothing to see but water and one grey gull.",
  "Put the onions in a heavy pan with a little butter, and let them cook slowly while you think about something else.",
  "Nobody in the village could say who had built the bridge, though every family claimed to have paid for it.",
  "When the power came back, all the clocks in the house began to blink, and each of them had its own idea of the time.",
  "A good map leaves out nearly everything. The hard part is to know which of the small roads people really use.",
  "She kept the seeds in old jam jars on the top shelf, where they waited quietly through six winters for a garden.",
];

const FEWEST_KEYS_TO_SAVE = 20;
const FEWEST_KEYS_TO_GUESS = 10;

const field = byId("text", HTMLTextAreaElement);
const nameField = byId("name", HTMLInputElement);
const status = byId("answer", HTMLElement);
const table = byId("vote", HTMLTableElement);
const trainButton = byId("train", HTMLButtonElement);
const downloadButton = byId("download", HTMLButtonElement);
const log = new KeyLog(field);
const run = inTurn(status);

/** @type {{name: string, events: KeyEvent[], presses: number}[]} */
const saved = [];
/** @type {unknown} */
let model = null;
let shown = 0;
let isGuessDue = false;

byId("save", HTMLButtonElement).addEventListener("click", () => run(save));
byId("next", HTMLButtonElement).addEventListener("click", () => run(skip));
trainButton.addEventListener("click", () => run(train));
downloadButton.addEventListener("click", () => run(download));
field.addEventListener("keyup", () => {
  // Keys come faster than answers, and only the latest matters.
  if (!isGuessDue) run(guess);
  isGuessDue = true;
});
showNextExcerpt();

function save() {
  const [name, presses] = [nameField.value.trim(), log.presses];
  if (name === "") throw new Error("Give a name to save it under.");
  if (presses < FEWEST_KEYS_TO_SAVE) throw new Error(`Type ${FEWEST_KEYS_TO_SAVE} keys or more first.`);
  saved.push({ name, events: log.take(), presses });
  const names = [...new Set(saved.map((excerpt) => excerpt.name))];
  byId("people", HTMLElement).replaceChildren(...names.map(describe));
  trainButton.disabled = names.length < 2;
  downloadButton.disabled = false;
  skip();
  say(status, model === null ? "Saved." : "Saved. Train again to learn it.");
}

/** @param {string} name */
function describe(name) {
  const own = saved.filter((excerpt) => excerpt.name === name);
  const keys = own.reduce((sum, excerpt) => sum + excerpt.presses, 0);
  return create("li", `${name}: ${keys} keys in ${own.length} ${own.length === 1 ? "excerpt" : "excerpts"}`);
}

async function train() {
  model = await ask("train", saved);
  say(status, "Trained. Now let anyone type.");
  field.focus();
}

async function guess() {
  isGuessDue = false;
  // An emptied field is the next person's turn.
  if (field.value === "") return clear();
  if (model === null || log.presses < FEWEST_KEYS_TO_GUESS) return;
  /** @type {Vote} */
  const { windows, tallies } = await ask("identify", { model, events: log.events });
  const rows = tallies.map(({ typist, votes, evidence }) => {
    const bar = Object.assign(create("meter"), { max: windows, value: votes });
    const cells = [typist, bar, `${votes} of ${windows}`, evidence.toFixed(1)];
    return create("tr", ...cells.map((cell) => create("td", cell)));
  });
  byId("tallies", HTMLElement).replaceChildren(...rows);
  table.hidden = false;
  say(status, `Most like ${tallies[0].typist}`, "good");
}

async function download() {
  /** @type {string} */
  const csv = await ask("csv", saved);
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  Object.assign(create("a"), { href, download: "typings.csv" }).click();
  URL.revokeObjectURL(href);
}

function skip() {
  showNextExcerpt();
  clear();
  field.focus();
}

function showNextExcerpt() {
  byId("excerpt", HTMLElement).textContent = EXCERPTS[shown++ % EXCERPTS.length] ?? "";
}

function clear() {
  field.value = "";
  log.take();
  table.hidden = true;
  say(status, "");
}
