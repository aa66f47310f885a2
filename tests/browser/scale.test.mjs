// Large inputs: any number of workers, blocks in blobs, memory that runs out, and long loads.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { PAGE_URL, go, launchChromium, launchFirefox, newPage, open, sees, settled, tab } from "./support/browser.mjs";
import { archive, folder } from "./support/bundles.mjs";

const browser = await launchChromium();
after(() => browser.close());

const LINES = 400_000;
const FATAL = "member 8e9e05c52164694d has already been bootstrapped";
const line = (number) => {
  const time = new Date(Date.parse("2021-03-04T10:00:00Z") + number * 10).toISOString();
  const hash = createHash("md5").update(String(number)).digest("hex");
  return `${time} I0304 ${time.slice(11, -1)}000 1 a.go:1] ${number % 1000 ? "counted" : "needle in"} drawer ${hash}, and found it to be as it should be, as it was the last time too\n`;
};
// About 70 MB, which takes about 20 MB to keep.
const LOG = join(folder({ "etcd.log": `${Array.from({ length: LINES }, (_, number) => line(number)).join("")}2021-03-04 11:07:00.000000 C | etcdmain: ${FATAL}\n` }), "etcd.log");

async function until(isSo) {
  for (let tries = 0; !isSo(); tries++) {
    assert.ok(tries < 600, `never so: ${isSo}`);
    await new Promise((done) => setTimeout(done, 100));
  }
}

/** Opens the log on a device with so many cores and gigabytes, whose browser takes so many blobs. */
async function openOn({ cores = 2, gigabytes = 8, blobs = Infinity }) {
  const page = await newPage(browser);
  await page.addInitScript((value) => Object.defineProperty(navigator, "hardwareConcurrency", { value }), cores);
  await page.reload();
  await until(() => page.workers().length === cores + 1);
  const limit = ([gigabytes, blobs]) => {
    Object.defineProperty(navigator, "deviceMemory", { value: gigabytes });
    const [Real, made] = [Blob, (globalThis.made = [])];
    // As in Chromium, a blob for which there is no room looks whole until it is read.
    globalThis.spoil = (blob) => (blob.slice = () => new Real([]));
    globalThis.Blob = function (parts) {
      const blob = new Real(parts);
      if (made.push(blob) > blobs) globalThis.spoil(blob);
      return blob;
    };
  };
  await Promise.all(page.workers().map((worker) => worker.evaluate(limit, [gigabytes, blobs])));
  await page.locator("input[type=file]").first().setInputFiles(LOG);
  assert.equal(await settled(page), "ready");
  await sees(page, ".excerpt .marked", FATAL);
  return page;
}

const findings = (page) => page.locator("[data-finding]").allInnerTexts();
const blobsMade = async (page) => Math.max(...(await Promise.all(page.workers().map((worker) => worker.evaluate(() => globalThis.made.length)))));

async function hits(page, q = "needle") {
  await go(page, { view: "logs", q });
  return Number(await page.locator("[data-total]").getAttribute("data-total"));
}

test("1, 2 and 8 cores give the same findings and hits", async () => {
  const answers = [];
  for (const cores of [1, 2, 8]) {
    const page = await openOn({ cores });
    answers.push([await findings(page), await hits(page)]);
    await page.close();
  }
  assert.deepEqual(answers, Array(3).fill([answers[0][0], LINES / 1000]));
});

// Large enough to be streamed ahead of its reader.
const ARCHIVE = archive({ "etcd.log": readFileSync(LOG) });

test("a streamed file is read whole, in parts too, and as far as it goes when it is cut off", async () => {
  const packed = readFileSync(ARCHIVE);
  const cut = Math.floor(packed.length * 0.6);
  const root = folder({ "a.tgz.aa": packed.subarray(0, cut), "a.tgz.ab": packed.subarray(cut) });
  const whole = await open(browser, [join(root, "a.tgz.aa"), join(root, "a.tgz.ab")]);
  assert.equal(await hits(whole), LINES / 1000);
  const part = await open(browser, join(root, "a.tgz.aa"));
  assert.ok(Math.abs((await hits(part)) - (LINES / 1000) * 0.6) < 5);
  await Promise.all([whole.close(), part.close()]);
});

test("Firefox reads a streamed file whole", async (t) => {
  const firefox = await launchFirefox();
  t.after(() => firefox.close());
  const page = await firefox.newPage();
  await page.goto(PAGE_URL);
  await page.waitForSelector("body[data-state=idle]");
  await (await page.$("input[type=file]")).uploadFile(ARCHIVE);
  assert.equal(await settled(page), "ready");
  assert.match(await page.$eval(".facts", (facts) => facts.textContent), /400,001 log lines/);
});

test("text in blobs is all there, even if the browser refuses some", async () => {
  for (const blobs of [Infinity, 3]) {
    const page = await openOn({ gigabytes: 0.1, blobs });
    assert.ok((await blobsMade(page)) > 3);
    assert.equal(await hits(page), LINES / 1000);
    assert.equal(await page.getByRole("alert").count(), 0);
    await page.close();
  }
});

test("when memory runs out the diagnosis stays, and the page says what cannot be browsed", async () => {
  const page = await openOn({ gigabytes: 0.03, blobs: 0 });
  const lost = /ran out of memory\. ([\d,]+) lines of etcd\.log/.exec(await page.getByRole("alert").innerText())[1];
  assert.equal((await hits(page, "drawer")) + Number(lost.replaceAll(",", "")), LINES);
  await go(page, { file: "etcd.log", line: LINES * 0.8 });
  await sees(page, ".viewer .line", "not kept");
  await page.close();
});

test("a blob that is lost later is owned up to", async () => {
  const page = await openOn({ gigabytes: 0.1 });
  await Promise.all(page.workers().map((worker) => worker.evaluate(() => globalThis.made.forEach(globalThis.spoil))));
  await tab(page, "Logs");
  await hits(page);
  await sees(page, "[role=alert]", "cannot be shown or searched");
  await page.close();
});

test("a long load shows provisional findings and the time left, and Cancel stops its workers", async () => {
  const page = await newPage(browser);
  await page.evaluate((fatal) => {
    const part = new Blob([`2021-03-04 10:00:00.000000 C | etcdmain: ${fatal}\n`, "2021-03-04 10:00:01.000000 I | etcdmain: all is well\n".repeat(100_000)]);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(Array(5000).fill(part), "etcd.log"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, FATAL);
  await sees(page, "[aria-label=Progress]", /Provisional.*left/s);
  await sees(page, "[data-finding]", "etcd");
  await sees(page, ".verdict", "best lead so far");
  assert.equal(await page.getAttribute("body", "data-state"), "loading");
  const loading = page.workers();
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.waitForSelector("body[data-state=idle]");
  await until(() => !page.workers().some((worker) => loading.includes(worker)));
});

test("in a bundle of many days, lines and both ends of a finding carry their dates", async () => {
  const days = ["04", "09"].map((day) => `2021-03-${day} 10:00:00.000000 C | etcdmain: ${FATAL}\n`);
  const page = await open(browser, join(folder({ "etcd.log": days.join("") }), "etcd.log"));
  await sees(page, "main", "2021-03-04 10:00:00 to 2021-03-09 10:00:00");
  await hits(page, "member");
  await sees(page, ".merged .time", "03-04 10:00:00.000");
  await page.close();
});

test("closing a bundle stops the workers that hold it", async () => {
  const page = await openOn({});
  const holding = page.workers();
  await page.getByRole("button", { name: "Close" }).click();
  await until(() => !page.workers().some((worker) => holding.includes(worker)));
});
