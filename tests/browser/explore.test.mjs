// The jobs that people do once a bundle is open, on the embedded sample.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { go, launchChromium, linkWith, open, sees, tab, violations } from "./support/browser.mjs";

const browser = await launchChromium();
after(() => browser.close());
const page = await open(browser, null, { permissions: ["clipboard-read", "clipboard-write"] });
after(() => assert.deepEqual(page.faults, []));

const texts = (selector) => page.locator(selector).allInnerTexts();
const total = async (count) => page.waitForSelector(`[data-total="${count}"]`);
const changed = async (selector, act) => {
  const before = await page.locator(selector).first().textContent();
  await act();
  await page.waitForFunction(([selector, before]) => ![before, undefined].includes(document.querySelector(selector)?.textContent), [selector, before]);
};

test("evidence opens at its line beside the chain, and Back and Forward follow", async () => {
  await go(page, { view: "diagnosis" });
  await sees(page, "[data-finding][aria-current=true]", /Cause.*API VIP/);
  await page.getByRole("link", { name: "open log" }).first().click();
  await sees(page, ".viewer .marked", "Entering MASTER STATE");
  assert.match((await linkWith(page, "line")).file, /keepalived/);
  assert.ok(await page.locator("[data-finding]").first().isVisible());
  await page.goBack();
  await sees(page, ".detail h3", "Why this is the cause");
  await changed("[data-finding][aria-current=true]", () => page.keyboard.press("j"));
  await sees(page, ".detail h3", "Why this is a consequence");
});

test("containers can be filtered and sorted, and lead to their logs", async () => {
  await tab(page, "Containers");
  await page.getByRole("searchbox", { name: /Filter/ }).fill("keepalived -monitor");
  await sees(page, ".toolbar", /(?<!\d)4 containers/);
  await page.getByRole("link", { name: "Node", exact: true }).click();
  await page.getByRole("link", { name: "Node", exact: true }).click();
  await sees(page, "tbody tr:first-child", "master-2");
  await page.locator("tbody tr").first().getByRole("link", { name: "log", exact: true }).click();
  await sees(page, ".viewer .line", "VIP");
});

test("the timeline unfolds, brushes, pans and opens the lines behind a bar", async () => {
  await go(page, { view: "timeline" });
  const holder = page.locator('[data-lane="API VIP"] [data-bar="master-2"] rect');
  const box = await holder.boundingBox();
  await page.mouse.move(box.x + 40, box.y + 9);
  await sees(page, ".tip", "master-2");
  await page.mouse.down();
  await page.mouse.up();
  await sees(page, ".viewer .marked", "Entering MASTER STATE");

  await page.mouse.move(box.x - 20, box.y + 9);
  await page.mouse.down();
  await page.mouse.move(box.x + 60, box.y + 9, { steps: 4 });
  await page.mouse.up();
  const { from, to } = await linkWith(page, "from");
  assert.ok(Date.parse(to) - Date.parse(from) < 5 * 60_000, `${from} to ${to}`);
  await changed(".range", () => page.locator(".lanes").press("Shift+ArrowRight"));
  await changed(".range", () => page.locator(".lanes").press("+"));

  await page.locator('[data-lane="API VIP"] button').click();
  await page.waitForSelector('[data-bar="BACKUP"]');
});

test("all nodes scroll together, one click from the finding", async () => {
  await go(page, { view: "diagnosis" });
  await page.getByRole("link", { name: "All nodes at this moment" }).click();
  await sees(page, '[data-column="master-2"] .marked', "Entering MASTER STATE");
  await sees(page, '[data-column="bootstrap"] .line', "Entering BACKUP STATE");
  assert.equal(await page.locator("[data-column]").count(), 4);
  await page.locator('[data-column="master-2"]').hover();
  await changed('[data-column="master-0"] .at-cursor', async () => {
    for (let turn = 0; turn < 3; turn++) await changed('[data-column="master-2"] .at-cursor', () => page.mouse.wheel(0, 200));
  });
  await sees(page, "[data-column] .repeats", "+");
});

test("a search streams in with counts, completes its terms, and explains a bad expression", async () => {
  await go(page, { view: "diagnosis" });
  await page.keyboard.press("/");
  await page.waitForSelector("#search:focus");
  await page.keyboard.type("Successfully registered node");
  await total(3);
  await sees(page, ".merged mark", "Successfully registered node");
  await page.keyboard.type(" node:master-1");
  // Until then, the options may be those of fewer letters.
  await total(1);
  await page.keyboard.press("Backspace");
  await sees(page, "[role=option]", "node:master-2");
  await page.keyboard.press("Tab");
  await sees(page, ".merged .node", "master-0");
  await total(1);
  assert.deepEqual(await texts(".merged .node"), ["master-0"]);

  await go(page, { view: "logs", q: "a(b", regex: 1 });
  await sees(page, "[role=alert]", "unclosed group");
});

test("what all nodes logged in the 10 seconds before a line can be listed and saved", async () => {
  await go(page, { view: "logs", q: "_API) Entering BACKUP node:bootstrap" });
  await sees(page, ".merged .line", "BACKUP");
  await page.locator(".merged .line .time").last().click();
  await page.getByRole("link", { name: "The 10 s before" }).click();
  const { from, to } = await linkWith(page, "from");
  assert.equal(Date.parse(to) - Date.parse(from), 10_000);
  await sees(page, ".merged .node", "master-2");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Save" }).click()]);
  const lines = readFileSync(await download.path(), "utf8").trimEnd().split("\n");
  await total(lines.length);
  assert.match(lines.slice(-12).join("\n"), /Entering BACKUP STATE/);
  assert.ok(new Set(lines.map((line) => /(bootstrap|control-plane\/[^/]+)\//.exec(line)[1])).size > 2);
});

test("keys step through errors, and a line can be copied and pinned with a note", async () => {
  await go(page, { view: "logs" });
  await page.waitForSelector(".merged .line");
  await page.keyboard.press("e");
  await page.waitForSelector(".merged .marked.error");
  await changed(".merged .marked", () => page.keyboard.press("e"));
  const shown = await page.locator(".merged .marked .text").innerText();
  await sees(page, ".viewer .marked", shown);
  await page.locator(".line-card").getByRole("button", { name: "Copy", exact: true }).click();
  await sees(page, "button", "Copied");
  assert.ok((await page.evaluate(() => navigator.clipboard.readText())).endsWith(shown));
  await page.getByRole("link", { name: "Pin", exact: true }).click();
  await page.getByRole("link", { name: "Pins (1)" }).click();
  await page.getByLabel("Note").fill("it starts here");
  await page.waitForURL(/it%20starts%20here/);
  await sees(page, ".pins .line", shown);
});

test("a pattern can be shown alone, or hidden", async () => {
  await go(page, { view: "logs", mode: "patterns" });
  // Rows come before the counting ends.
  await page.waitForSelector("[data-patterns]");
  const first = page.locator("tbody tr").first();
  const count = Number((await first.locator("td").first().innerText()).replace(",", ""));
  await first.getByRole("link", { name: "only" }).click();
  await total(count);
  await page.goBack();
  await changed("tbody tr .shape", () => first.getByRole("link", { name: "hide" }).click());
});

test("times follow the user's zone only when asked", async () => {
  const local = await open(browser, null, { timezoneId: "Asia/Tokyo" });
  await sees(local, "header .about", /09:\d\d–09:\d\d UTC/);
  await local.getByRole("link", { name: "UTC" }).click();
  await sees(local, "header .about", /18:\d\d–18:\d\d local time/);
  await local.keyboard.press("?");
  await sees(local, "dialog[open]", "Next and previous error");
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no serious violation on any screen, in ${colorScheme}`, async () => {
    await page.emulateMedia({ colorScheme });
    const line = { file: "bootkube.log", line: 20 };
    for (const [keys, ready] of [
      [{ view: "diagnosis" }, ".excerpt"],
      [{ view: "timeline" }, ".node-column .line"],
      [{ view: "containers" }, "tbody tr"],
      [{ view: "nodes" }, ".node-column .line"],
      [{ view: "logs", q: "refused", ...line }, ".merged mark"],
      [{ view: "logs", mode: "patterns" }, ".shape"],
      [line, ".files .line-card"],
    ]) {
      await go(page, keys);
      await page.waitForSelector(ready);
      assert.deepEqual(await violations(page), [], JSON.stringify(keys));
    }
  });
}
