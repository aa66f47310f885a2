// Nothing from a bundle leaves the tab or stays in the browser, and its credentials are masked.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { drop, go, launchChromium, launchFirefox, newPage, open, sees, settled, tab, violations } from "./support/browser.mjs";
import { archive } from "./support/bundles.mjs";
import { VIEWER, copied, fetchError, host } from "./support/hosts.mjs";
import { FATAL, PASSWORD, failing, passing } from "./support/runs.mjs";

const browser = await launchChromium();
after(() => browser.close());

// No rule knows these last words, so titles and answers quote them.
const LEAKY = Object.entries(failing()).map(([path, text]) => [path, text.replace(FATAL, `ledger turned down password=${PASSWORD} twice`)]);
const FAILING = archive(Object.fromEntries(LEAKY));
const LINE = { file: "etcd-5b2c3d4e5f60718.log", line: 1 };
/** The screens that have no tab. */
const OTHERS = [{ view: "report" }, { view: "credentials", ...LINE }, { view: "rule", ...LINE }, { view: "files", ...LINE }, { view: "logs", mode: "pins", pin: `1:${LINE.file}` }];

/** Opens every tab, every panel of each and every other screen, and gives the markup of each, which holds tooltips and links too. */
async function walk(page) {
  const texts = [];
  const look = async () => {
    let last;
    // A screen fills in as its answers come, so it is read until it stays the same.
    while (last !== (last = await page.locator("#app").innerHTML()) || last.includes('aria-busy="true"')) await page.waitForTimeout(100);
    texts.push(last);
  };
  for (const name of await page.locator("nav.tabs > a").allInnerTexts()) {
    await tab(page, name);
    await look();
    for (const href of await page.$$eval("nav.sub-tabs a", (links) => links.map((link) => link.getAttribute("href")))) {
      await page.evaluate((href) => void (location.hash = href), href);
      await look();
    }
  }
  for (const keys of OTHERS) {
    await go(page, keys);
    await look();
  }
  return texts;
}

const stored = (page) => page.evaluate(async () => {
  const files = await Array.fromAsync((await navigator.storage.getDirectory()).keys());
  const others = [await indexedDB.databases(), await caches.keys(), await navigator.serviceWorker.getRegistrations()];
  // The page marks its own entries in the history with a bare `true`.
  return [Object.keys(localStorage), Object.keys(sessionStorage), files, ...others, document.cookie || [], window.name || [], history.state === true ? [] : (history.state ?? [])].flat();
});

test("on every screen no request leaves, nothing is stored and no password shows", async (t) => {
  const site = await host(t, { "/g.html": VIEWER, "/b.tgz": readFileSync(FAILING) });
  const page = await newPage(browser, { url: `${site.origin}/g.html#bundle=b.tgz` });
  assert.equal(await settled(page), "ready");
  await tab(page, "Compare");
  await sees(page, ".drop-zone", "passing run");
  await drop(page, archive(passing()));
  await page.waitForSelector(".topics");
  const texts = await walk(page);
  assert.ok(texts.some((text) => text.includes("password hidden")));
  assert.deepEqual(texts.flatMap((text) => text.match(new RegExp(`.{0,80}${PASSWORD.slice(0, 6)}`, "g")) ?? []), []);
  assert.deepEqual([page.requests, page.faults, await stored(page)], [[`${site.origin}/g.html`, `${site.origin}/b.tgz`], [], []]);

  assert.ok(page.workers().length > 1);
  for (const target of [page, ...page.workers()]) assert.match(await fetchError(target, `${site.origin}/leak`), /TypeError/);
  assert.deepEqual(site.paths(), ["/g.html", "/b.tgz"]);
  await page.context().close();
});

test("in Firefox too, the page and a worker made after the seal cannot fetch", async (t) => {
  const [firefox, site] = [await launchFirefox(), await host(t, { "/g.html": VIEWER, "/b.tgz": readFileSync(FAILING) })];
  t.after(() => firefox.close());
  const page = await firefox.newPage();
  await page.goto(`${site.origin}/g.html#bundle=b.tgz`);
  assert.equal(await settled(page), "ready");
  const inWorker = await page.evaluate((url) => new Promise((resolve) => {
    const script = new Blob([`fetch("${url}").then(() => null, String).then(postMessage)`], { type: "text/javascript" });
    new Worker(URL.createObjectURL(script)).onmessage = ({ data }) => resolve(data);
  }), `${site.origin}/leak`);
  for (const error of [inWorker, await fetchError(page, `${site.origin}/leak`)]) assert.match(error, /TypeError/);
  assert.deepEqual([site.paths(), await stored(page)], [["/g.html", "/b.tgz"], []]);
});

test("the notice lists kind and place, and the viewer shows a value only when it is clicked", async () => {
  const page = await open(browser, FAILING);
  await page.getByRole("link", { name: "Credentials in 2 files" }).click();
  await sees(page, ".credentials tbody tr", /password.*etcd-4b2c3d4e5f60718\.log:1/);
  await page.getByRole("link", { name: `${LINE.file}:1` }).click();
  await sees(page, ".viewer .marked", "password=password hidden");
  assert.ok(!(await page.locator("#app").innerHTML()).includes(PASSWORD));
  assert.deepEqual(await violations(page), []);
  await page.locator(".viewer .marked").getByRole("button", { name: "password hidden" }).click();
  await sees(page, ".viewer .marked", `password=${PASSWORD}`);
});

test("a copied line has no secret, and a saved file has its bytes as they are", async () => {
  const page = await open(browser, FAILING);
  await go(page, { view: "files", ...LINE });
  assert.match(await copied(page, ".copy-lines"), /password=\[password removed\]/);
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Save" }).click()]);
  assert.equal(readFileSync(await saved.path(), "utf8"), LEAKY.find(([path]) => path.endsWith(LINE.file))[1]);
});
