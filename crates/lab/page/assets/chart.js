/** @import { Tone } from "./dom.js" */

const [LEFT, RIGHT, TOP, BOTTOM] = [40, 508, 10, 118];

/** How far the meter reaches on either side of the threshold. */
const METER_REACH = 12;

/**
 * @param {SVGElement} svg
 * @param {string[]} keys
 * @param {(number | null)[][]} lines in seconds, the latest last
 * @param {Tone} tone
 */
export function drawRhythm(svg, keys, lines, tone) {
  const longest = Math.max(0.1, ...lines.flat().map((seconds) => seconds ?? 0));
  const top = Math.ceil(longest * 10) / 10;
  const x = (/** @type {number} */ index) => LEFT + ((RIGHT - LEFT) * index) / Math.max(1, keys.length - 1);
  const y = (/** @type {number} */ seconds) => BOTTOM - ((BOTTOM - TOP) * seconds) / top;
  const grid = [0, top / 2, top].flatMap((seconds) => [
    shape("path", { class: "grid", d: `M${LEFT} ${y(seconds)}H${RIGHT}` }),
    label((seconds * 1000).toFixed(0), LEFT - 8, y(seconds) + 4, "end"),
  ]);
  const paths = lines.map((line, age) => {
    // A timing is missing after a correction or a pause, and the line breaks there.
    const steps = line.map((seconds, index) =>
      seconds === null ? "" : `${typeof line[index - 1] === "number" ? "L" : "M"}${x(index)} ${y(seconds)}h0`,
    );
    return shape("path", { class: age === lines.length - 1 ? `latest ${tone}` : "earlier", d: steps.join("") });
  });
  svg.replaceChildren(...grid, ...keys.map((key, index) => label(key, x(index), BOTTOM + 16, "middle")), ...paths);
}

/**
 * @param {SVGElement} svg
 * @param {number} margin the score less the threshold
 * @param {Tone} tone
 */
export function drawMeter(svg, margin, tone) {
  const middle = (LEFT + RIGHT) / 2;
  const place = middle + (RIGHT - middle) * Math.max(-1, Math.min(1, margin / METER_REACH));
  svg.replaceChildren(
    shape("path", { class: "grid", d: `M${LEFT} 14H${RIGHT}`, "stroke-width": 4 }),
    shape("path", { class: "threshold", d: `M${middle} 3v22` }),
    shape("circle", { class: `score ${tone}`, cx: place, cy: 14, r: 8 }),
    label("stranger", LEFT, 39, "start"),
    label("threshold", middle, 39, "middle"),
    label("owner", RIGHT, 39, "end"),
  );
}

/**
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {string} anchor
 */
function label(text, x, y, anchor) {
  const element = shape("text", { x, y, "text-anchor": anchor });
  element.textContent = text;
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
