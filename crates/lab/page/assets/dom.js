/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page lacks #${id}`);
  return element;
}

/**
 * Strings become text nodes, so a name is never read as markup.
 * @param {string} tag
 * @param {...(Node | string)} children
 */
export function create(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** @typedef {"" | "good" | "bad"} Tone */

/**
 * @param {Element} status
 * @param {string} text
 * @param {Tone} tone
 */
export function say(status, text, tone = "") {
  status.textContent = text;
  status.className = `outcome ${tone}`;
}

/**
 * Gives a function that runs tasks one after another, and shows their errors in `status`.
 * @param {Element} status
 * @returns {(task: () => unknown) => void}
 */
export function inTurn(status) {
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  return (task) => {
    queue = queue.then(task).catch((error) => say(status, error.message, "bad"));
  };
}
