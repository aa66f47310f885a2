// Times the page and the CLI beside tar, ripgrep and lnav, on one input in one run. Usage: see `./dev help`.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem } from "node:os";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { SHAPES, generate } from "./generate.mjs";
import { median, peakMemory, run } from "./measure.mjs";
import { pageMemory, timePage } from "./page.mjs";
import { benchTriage } from "./triage.mjs";

/** @typedef {import("./measure.mjs").Result} Result */

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    shape: { type: "string", default: "usual" },
    runs: { type: "string", default: "3" },
    text: { type: "string", default: "connection refused" },
    triage: { type: "boolean", default: false },
    skip: { type: "string", multiple: true, default: [] },
  },
});
const CLI = resolve("dist/gatherscope");
const scratch = mkdtempSync(join(tmpdir(), "gatherscope-bench-"));
const unpacked = join(scratch, "unpacked");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

async function input() {
  if (positionals[0]) return resolve(process.env.CALLER ?? ".", positionals[0]);
  if (!(options.shape in SHAPES)) throw new Error(`--shape takes one of: ${Object.keys(SHAPES).join(", ")}`);
  const path = resolve(`target/bench/${options.shape}.tar.gz`);
  if (!existsSync(path)) {
    console.error(`Generating ${relative(".", path)}`);
    mkdirSync("target/bench", { recursive: true });
    await generate(options.shape, path);
  }
  return path;
}

const bundle = await input();
if (options.triage) {
  await benchTriage(CLI, bundle, scratch, Number(options.runs));
  process.exit();
}
const files = () => readdirSync(unpacked, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
/** @type {Parameters<typeof timePage>[1]} */
const about = { text: options.text, start: 0, end: 0, file: undefined };

/** Each gives some rows of the table. @type {Record<string, () => Promise<Record<string, Result>>>} */
const CONTESTANTS = {
  async tar() {
    rmSync(unpacked, { recursive: true, force: true });
    mkdirSync(unpacked);
    const { seconds } = await run("tar", ["xf", bundle, "-C", unpacked]);
    // What tar left to be written must not slow the others.
    await run("sync", []);
    return { "tar: unpack": { seconds, answer: `${files().length} files` } };
  },
  async ripgrep() {
    const search = () => run("rg", ["-uuu", "--count", "--fixed-strings", "--no-filename", "--", options.text, unpacked]);
    // The first search brings the files into the cache.
    const { seconds, output } = await search().then(search);
    const hits = output.split("\n").reduce((sum, count) => sum + Number(count), 0);
    return { "ripgrep: search the unpacked files": { seconds, answer: `${hits} hits, none in nested archives` } };
  },
  async lnav() {
    const logs = files().filter((path) => path.endsWith(".log") && statSync(path).size > 0);
    const { seconds, output } = await run("lnav", ["-n", "-c", ";select count(*) as lines from all_logs", ...logs], { HOME: scratch });
    return { "lnav: index the unpacked logs": { seconds, answer: `${/\d+/.exec(output)} lines` } };
  },
  async cli() {
    const { seconds, output } = await run(CLI, ["analyze", bundle, "--json"]);
    const { bundle: info, findings } = JSON.parse(output);
    Object.assign(about, { start: Date.parse(info.start) || 0, end: Date.parse(info.end) || 0 });
    return { "CLI: analyze": { seconds, answer: `${info.files} files, ${info.log_lines} log lines, ${findings.length} findings` } };
  },
  async commands() {
    const [pods, credentials] = [await run(CLI, ["get", bundle, "pods", "-A", "--no-headers"]), await run(CLI, ["credentials", bundle])];
    /** @param {{ seconds: number, output: string }} result */
    const row = ({ seconds, output }) => ({ seconds, answer: `${output.split("\n").length - 1} lines` });
    return { "CLI: get pods -A": row(pods), "CLI: credentials": row(credentials) };
  },
  async page() {
    const largest = existsSync(unpacked) && files().map((path) => ({ path, size: statSync(path).size })).reduce((left, right) => (right.size > left.size ? right : left));
    if (largest) about.file ??= { path: relative(unpacked, largest.path), lines: parseInt((await run("wc", ["-l", largest.path])).output) };
    return timePage(bundle, about);
  },
};

/** @type {Record<string, Result[]>} */
const rows = {};
const skipped = new Set(options.skip);
for (let round = 1; round <= Number(options.runs); round++) {
  for (const [name, contestant] of Object.entries(CONTESTANTS).filter(([name]) => !skipped.has(name))) {
    console.error(`Run ${round}: ${name}`);
    const results = await contestant().catch((error) => {
      console.error(`Left out ${name}: ${error.message}`);
      skipped.add(name);
      return {};
    });
    for (const [row, result] of Object.entries(results)) {
      console.error(`  ${row}: ${result.seconds.toPrecision(3)} s`);
      (rows[row] ??= []).push(result);
    }
  }
}

console.error("Memory");
/** @type {Record<string, number | false>} */
const memory = {
  "lnav: index the unpacked logs": !skipped.has("lnav") && (await peakMemory(CONTESTANTS.lnav)),
  "CLI: analyze": !skipped.has("cli") && (await peakMemory(CONTESTANTS.cli)),
  "page: drop to diagnosis": !skipped.has("page") && (await pageMemory(bundle, options.text)),
};

/** @param {string} row */
const seconds = (row) => median((rows[row] ?? []).map((result) => result.seconds));
const PEERS = /** @type {Record<string, string>} */ ({
  "CLI: analyze": "tar",
  "CLI: get pods -A": "tar",
  "CLI: credentials": "tar",
  "page: drop to diagnosis": "tar",
  "page: patterns, first use": "tar",
  "page: scan for credentials": "tar",
  "page: search, all hits": "ripgrep",
});
console.log(`${(statSync(bundle).size / 1e6).toFixed(0)} MB packed; ${availableParallelism()} cores of ${cpus()[0].model}, ${(totalmem() / 2 ** 30).toFixed(0)} GB; medians of ${options.runs}\n`);
console.log("| Work | Seconds | Slowest | Ratio | Peak memory | Answer |\n|---|---|---|---|---|---|");
for (const [row, results] of Object.entries(rows)) {
  const peer = Object.keys(rows).find((other) => other.startsWith(`${PEERS[row]}:`));
  const ratio = peer ? `${(seconds(row) / seconds(peer)).toFixed(2)} × ${PEERS[row]}` : "";
  const megabytes = memory[row] ? `${memory[row].toFixed(0)} MB` : "";
  const slowest = Math.max(...results.map((result) => result.slowest ?? result.seconds));
  const answers = [...new Set(results.map((result) => result.answer))].join(" or ");
  console.log(`| ${row} | ${seconds(row).toPrecision(3)} | ${slowest.toPrecision(3)} | ${ratio} | ${megabytes} | ${answers} |`);
}
