// Times the built page in Chromium. The clock is the page's own.
import { statSync } from "node:fs";
import { PAGE_FILE, PAGE_URL, launchChromium } from "../scripts/browsers.mjs";
import { median, peakMemory } from "./measure.mjs";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("./measure.mjs").Result} Result */

/**
 * Follows a link, and gives the seconds until an element fits each of the selectors. They must not fit before.
 * @param {Page} page
 * @param {string | null} fragment With none, the time runs from the picking of a file.
 * @param {string[]} selectors
 * @returns {Promise<number[]>}
 */
function timeUntil(page, fragment, selectors) {
  return page.evaluate(
    ([fragment, selectors]) => {
      let began = performance.now();
      if (fragment === null) addEventListener("change", () => (began = performance.now()), { capture: true, once: true });
      else location.hash = fragment;
      /** @param {string} selector */
      const wait = (selector) =>
        new Promise((resolve) => {
          const observer = new MutationObserver(() => {
            if (!document.querySelector(selector)) return;
            observer.disconnect();
            resolve((performance.now() - began) / 1000);
          });
          observer.observe(document.body, { subtree: true, childList: true, attributes: true });
        });
      return Promise.all(selectors.map(wait));
    },
    /** @type {const} */ ([fragment, selectors]),
  );
}

/**
 * The seconds from a change of link until the text or the drawing within `selector` has changed for the last time.
 * @param {Page} page
 * @param {string} fragment
 * @param {string} selector
 * @returns {Promise<number>}
 */
function timeRedraw(page, fragment, selector) {
  return page.evaluate(
    ([fragment, selector]) =>
      new Promise((resolve, reject) => {
        const began = performance.now();
        let quiet = window.setTimeout(() => reject(new Error(`Nothing in ${selector} changed after #${fragment}`)), 10_000);
        const observer = new MutationObserver(() => {
          const seconds = (performance.now() - began) / 1000;
          clearTimeout(quiet);
          quiet = window.setTimeout(() => (observer.disconnect(), resolve(seconds)), 700);
        });
        const options = { subtree: true, childList: true, attributes: true, characterData: true };
        observer.observe(document.querySelector(selector) ?? document.body, options);
        location.hash = fragment;
      }),
    [fragment, selector],
  );
}

async function startPage() {
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  // A browser that has just started is still busy with itself.
  await page.waitForTimeout(1500);
  await page.goto(PAGE_URL);
  // A user takes at least this long to find a file, and the workers warm up meanwhile.
  await page.waitForTimeout(2000);
  return { browser, page };
}

/** @param {Page} page @param {string} bundle */
async function load(page, bundle) {
  const loading = timeUntil(page, null, ["body[data-state=ready], body[data-state=error]"]);
  await page.locator("input[type=file]").first().setInputFiles(bundle);
  const [seconds] = await loading;
  const facts = await page.locator(".facts, [role=alert]").first().innerText();
  return { seconds, answer: facts.split(" · ").slice(-2).join(", ") };
}

/** @param {Page} page @param {string} text */
async function search(page, text) {
  const fragment = `view=logs&case=1&q=${encodeURIComponent(`"${text}"`)}`;
  const [first, all] = await timeUntil(page, fragment, [".merged .line, .merged .empty", "[data-total]"]);
  return { first, all, hits: await page.locator("[data-total]").getAttribute("data-total") };
}

/**
 * Makes the same move to seven places that lie evenly over the bundle.
 * @param {Page} page
 * @param {string} screen
 * @param {string} selector
 * @param {(share: number) => string} place
 * @returns {Promise<Result>}
 */
async function moves(page, screen, selector, place) {
  await timeRedraw(page, screen, "main");
  const times = [];
  for (const share of [0.5, 0.1, 0.9, 0.3, 0.7, 0.2, 0.99]) times.push(await timeRedraw(page, `${screen}&${place(share)}`, selector));
  return { seconds: median(times), answer: "", slowest: Math.max(...times) };
}

/**
 * @param {string} bundle
 * @param {{ text: string, start: number, end: number, file: { path: string, lines: number } | undefined }} about
 * @returns {Promise<Record<string, Result>>}
 */
export async function timePage(bundle, about) {
  const { browser, page } = await startPage();
  const results = await timeUse(page, bundle, about).finally(() => browser.close());
  const fresh = await startPage();
  return { ...results, ...(await timeCredentials(fresh.page, bundle).finally(() => fresh.browser.close())) };
}

/**
 * The scan goes on whenever the page is idle, so it is timed straight after a load of its own.
 * @param {Page} page
 * @param {string} bundle
 * @returns {Promise<Record<string, Result>>}
 */
async function timeCredentials(page, bundle) {
  await load(page, bundle);
  const [seconds] = await timeUntil(page, "view=credentials", [".credentials[aria-busy=false]"]);
  return { "page: scan for credentials": { seconds, answer: await page.locator(".credentials h2").innerText() } };
}

/**
 * @param {Page} page
 * @param {string} bundle
 * @param {Parameters<typeof timePage>[1]} about
 * @returns {Promise<Record<string, Result>>}
 */
async function timeUse(page, bundle, { text, start, end, file }) {
  const opened = await page.evaluate(() => performance.getEntriesByName("usable")[0].startTime / 1000);
  await page.evaluate(() => {
    const note = (/** @type {PerformanceObserverEntryList} */ tasks) => tasks.getEntries().forEach((task) => performance.mark("long", { detail: task.duration }));
    new PerformanceObserver(note).observe({ type: "longtask" });
  });
  const loaded = await load(page, bundle);
  const found = await search(page, text);
  const time = (/** @type {number} */ share) => new Date(start + share * (end - start)).toISOString();
  /** @type {Record<string, Result>} */
  const results = {
    "page: usable after opening": { seconds: opened, answer: `${(statSync(PAGE_FILE).size / 1e6).toFixed(2)} MB` },
    "page: drop to diagnosis": loaded,
    "page: search, first hits": { seconds: found.first, answer: "" },
    "page: search, all hits": { seconds: found.all, answer: `${found.hits} hits` },
  };
  // The CLI's run gives the bundle's span, and tar's gives its largest file.
  if (end > start) {
    results["page: jump to a time, all logs merged"] = await moves(page, "view=logs", ".merged .rows", (share) => `t=${time(share)}`);
    results["page: pan or zoom the timeline"] = await moves(page, "view=timeline", ".lanes", (share) => `from=${time(share / 2)}&to=${time(share)}`);
  }
  if (file) {
    const screen = `file=${encodeURIComponent(file.path)}`;
    results["page: jump to a line"] = await moves(page, screen, ".viewer", (share) => `line=${Math.ceil(share * file.lines)}`);
  }
  const [patterns] = await timeUntil(page, "view=logs&mode=patterns", ["[data-patterns]"]);
  results["page: patterns, first use"] = { seconds: patterns, answer: `${await page.locator("[data-patterns]").getAttribute("data-patterns")} patterns` };
  const tasks = await page.evaluate(() => performance.getEntriesByName("long").map((mark) => /** @type {PerformanceMark} */ (mark).detail));
  const longest = Math.max(0, ...tasks) / 1000;
  results["page: longest UI task"] = { seconds: longest, answer: "0 means none over 50 ms", slowest: longest };
  return results;
}

/** All browser processes' peak above an idle page, through a load and a search. @param {string} bundle @param {string} text */
export async function pageMemory(bundle, text) {
  const { browser, page } = await startPage();
  return peakMemory(() => load(page, bundle).then(() => search(page, text))).finally(() => browser.close());
}
