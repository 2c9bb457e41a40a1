// The page in headless Chromium: node page.test.js KSD-LAB SCREENSHOT-FOLDER

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { Typist } from "./typist.js";

const PHRASE = "silver kayak";
const [lab, screenshots] = process.argv.slice(2);
assert(lab && screenshots, "usage: page.test.js KSD-LAB SCREENSHOT-FOLDER");

const server = spawn(lab, ["serve", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill());
const url = String(await once(server.stdout, "data")).match(/http\S+/)?.[0] ?? assert.fail("it printed no address");
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
after(async () => {
  await browser.close();
  server.kill();
});

/**
 * Each story must also pass without an error in the console or a request to anywhere else.
 * @param {string} name
 * @param {(page: Page, quick: Typist, slow: Typist) => Promise<void>} steps
 */
function story(name, steps) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1240, height: 900 } });
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    await page.goto(url);
    const keys = await page.context().newCDPSession(page);
    const quick = new Typist(keys, { hold: 0.11, gap: 0.15, quirk: 1 });
    await steps(page, quick, new Typist(keys, { hold: 0.07, gap: 0.3, quirk: 2.3 }));
    assert.deepEqual(faults, []);
    await page.close();
  });
}

/**
 * @param {Page} page
 * @param {string} selector
 * @param {string} hasText
 */
async function shows(page, selector, hasText) {
  const appeared = page.locator(selector, { hasText }).waitFor();
  await appeared.catch(async () => assert.equal(await page.textContent(selector), hasText));
}

/**
 * @param {Page} page
 * @param {string} name
 */
function photograph(page, name) {
  return page.screenshot({ path: `${screenshots}/${name}.png`, fullPage: true });
}

story("after ten typings the owner is recognised and a stranger is refused", async (page, owner, stranger) => {
  await shows(page, "header", "Never type a real password");
  await photograph(page, "start");
  for (let typing = 0; typing < 9; typing++) await owner.type(`${PHRASE}\n`);
  await owner.type("silver kauak\b\b\byak\n");
  await shows(page, "#learnt", "10 of 10");
  await owner.type(`${PHRASE}\n`);
  await shows(page, "#verdict", "Recognised");
  await photograph(page, "owner");
  await stranger.type(`${PHRASE}\n`);
  await shows(page, "#verdict", "Refused (score");
  assert.equal(await page.locator("#holds .earlier").count(), 10);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 420, height: 800 });
  await photograph(page, "stranger-narrow-dark");
  await page.click("#restart");
  await shows(page, "#learnt", "0 of 10");
  assert.equal(await page.locator("#charts").isVisible(), false);
});

story("a short, mistyped or pasted phrase is not learnt", async (page, owner) => {
  await page.keyboard.type("short\n");
  await shows(page, "#verdict", "too short");
  await owner.type(`${PHRASE}\nsilver canoe\n`);
  await shows(page, "#verdict", "not the phrase");
  await page.keyboard.insertText(PHRASE);
  await page.keyboard.press("Enter");
  await shows(page, "#verdict", "Not seen");
  assert.equal(await page.textContent("#learnt"), "1 of 10 learnt");
});

story("a trained page says who is typing, and a name stays text", async (page, quick, slow) => {
  const people = { "=quick": quick, "<img src=x>": slow };
  await page.click("#save");
  await shows(page, "#answer", "Give a name");
  for (const [name, typist] of Object.entries(people)) {
    await page.focus("#text");
    await typist.type("the boat left at seven and the rain came later");
    await page.fill("#name", name);
    await page.click("#save");
    await shows(page, "#people", `${name}: 46 keys`);
  }
  await page.click("#train");
  await shows(page, "#answer", "Trained");
  for (const [name, typist] of Object.entries(people)) {
    await page.click("#next");
    await typist.type("nobody saw the harbour again");
    await shows(page, "#answer", `Most like ${name}`);
  }
  await shows(page, "#tallies", "6 of 6");
  assert.equal(await page.locator("img").count(), 0);
  await photograph(page, "identify");

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const path = await download.path();
  assert.match(readFileSync(path, "utf8"), /^'=quick,1,1,1,KEY_T,0,/m);
  assert.match(execFileSync(lab, ["convert", "--check", path]).toString(), /2 subjects, 2 typings, 92 keystrokes/);
});
