// Pasted text makes no request, and nothing that is pasted, dropped or cancelled loses a bundle or a load.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import { drop, launchChromium, newPage, open, sees, settled, tab } from "./support/browser.mjs";
import { archive } from "./support/bundles.mjs";
import { VIEWER, host } from "./support/hosts.mjs";
import { dropLong, paste } from "./support/paste.mjs";
import { ODD, failing } from "./support/runs.mjs";

const browser = await launchChromium();
after(() => browser.close());
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));

const FAILING = archive(failing(), "failing.tar.gz");
const PODS = ["NAME     READY   STATUS             RESTARTS   AGE", ...[1, 2, 3, 4, 5].map((number) => `till-${number}   0/1     CrashLoopBackOff   12         40m`)].join("\n");
const box = (page) => page.getByRole("textbox", { name: /URL/ });
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("a table in the URL box opens as text, with its lines and no request", async (t) => {
  const site = await host(t, { "/g.html": VIEWER });
  const page = await newPage(browser, { url: `${site.origin}/g.html` });
  await box(page).focus();
  await paste(page, PODS);
  await page.keyboard.press("Enter");
  assert.equal(await settled(page), "ready");
  await tab(page, "Files");
  await page.getByRole("link", { name: /pasted\.txt/ }).first().click();
  await sees(page, ".viewer-bar", "6 lines");
  assert.deepEqual(site.paths(), ["/g.html"]);
});

test("words, paths, hosts and logs that hold URLs make no request, in the box or on the page", async (t) => {
  const site = await host(t, { "/g.html": VIEWER });
  const texts = ["httpd", "/var/log/a.tar.gz", site.origin.slice(5), site.origin.slice(7), `${site.origin}/healthz failed`, `see g.html#bundle=a.tgz`];
  for (const text of texts) {
    for (const isInBox of [true, false]) {
      const page = await newPage(browser, { url: `${site.origin}/g.html` });
      if (isInBox) await box(page).focus();
      await paste(page, text);
      if (isInBox) await page.keyboard.press("Enter");
      await settled(page);
      await sees(page, ".bundle-name", "pasted.txt");
      await page.context().close();
    }
  }
  assert.deepEqual([...new Set(site.paths())], ["/g.html"]);
});

test("text in the baseline's box makes no request", async (t) => {
  const site = await host(t, { "/g.html": VIEWER, "/b.tgz": readFileSync(FAILING) });
  const page = await newPage(browser, { url: `${site.origin}/g.html#bundle=b.tgz&view=compare` });
  await box(page).fill(PODS);
  await page.keyboard.press("Enter");
  await page.waitForURL(/versus=pasted\.txt/);
  assert.deepEqual(site.paths(), ["/g.html", "/b.tgz"]);
});

test("each paste adds to the open bundle and keeps the pins, and a URL does not close it", async () => {
  const page = await open(browser, FAILING, { fragment: "#view=logs&pin=2:till.log" });
  await paste(page, PODS);
  await sees(page, ".bundle-name", "failing.tar.gz and 1 more");
  await paste(page, "2021-03-04T10:04:31Z E0304 10:04:31.000000 1 a.go:1] the till is jammed");
  await sees(page, ".bundle-name", "failing.tar.gz and 2 more");
  await sees(page, ".merged .line", "the till is jammed");
  await sees(page, ".merged .line", ODD);
  await sees(page, ".sub-tabs", "Pins (1)");
  assert.equal(await page.locator(".banner").count(), 0);
  await paste(page, "https://example.com/other.tgz");
  await sees(page, ".banner", "was not fetched");
  assert.deepEqual([await settled(page), page.requests.length, page.faults], ["ready", 1, []]);
});

test("Cancel during Add leaves the bundle and its work as they were", async () => {
  const page = await open(browser, FAILING, { fragment: "#view=logs&pin=2:till.log" });
  await page.waitForURL(/id=/);
  const before = page.url();
  await dropLong(page, 1000, { shiftKey: true });
  await page.waitForSelector("body[data-state=loading]");
  await press(page, "Cancel");
  await page.waitForSelector("body[data-state=ready]");
  assert.deepEqual([await page.locator(".bundle-name").innerText(), page.url()], ["failing.tar.gz", before]);
  await page.getByRole("link", { name: "Pins (1)" }).click();
  await sees(page, ".pins .line", ODD);
});

test("a paste during a load is added after it", async () => {
  const page = await newPage(browser);
  await dropLong(page, 2);
  await page.waitForSelector("body[data-state=loading]");
  await paste(page, PODS);
  await sees(page, ".bundle-name", "long.log and 1 more");
  assert.equal(await settled(page), "ready");
});

test("neither a paste nor a drop replaces a load, unless the user says so", async () => {
  const page = await newPage(browser);
  await dropLong(page, 1000);
  await page.waitForSelector("body[data-state=loading]");
  await paste(page, PODS);
  await sees(page, ".banner", "pasted.txt will be added");
  await drop(page, FAILING);
  await sees(page, ".banner", "failing.tar.gz was not opened");
  assert.deepEqual([await page.locator(".bundle-name").innerText(), await page.getAttribute("body", "data-state")], ["long.log", "loading"]);
  await press(page, "Open it instead");
  assert.equal(await settled(page), "ready");
  assert.equal(await page.locator(".bundle-name").innerText(), "failing.tar.gz");
});
