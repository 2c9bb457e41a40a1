/**
 * Asks ksd-lab, which keeps nothing between two requests.
 * @template Answer
 * @param {string} path
 * @param {unknown} question
 * @returns {Promise<Answer>}
 */
export async function ask(path, question) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(question),
  }).catch(() => {
    throw new Error("ksd-lab does not answer. Start `ksd-lab serve` again; this page keeps what it has.");
  });
  if (!response.ok) throw new Error(`That did not work: ${await response.text()}.`);
  return response.json();
}
