// Times programs, and watches their memory.
import { spawn } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";

/** @typedef {{ seconds: number, answer: string, slowest?: number }} Result */

/** @param {string} path */
function read(path) {
  try {
    return readFileSync(path, "utf8");
  } catch {
    // The process has ended, or this is not Linux.
    return "";
  }
}

/**
 * The memory of all processes below this one, in MB, with shared pages counted once. It is 0 outside Linux.
 * @param {number} [pid]
 * @returns {number}
 */
export function memoryBelow(pid = process.pid) {
  let threads;
  try {
    threads = readdirSync(`/proc/${pid}/task`);
  } catch {
    return 0;
  }
  const children = threads.flatMap((thread) => read(`/proc/${pid}/task/${thread}/children`).split(" ").filter(Boolean));
  /** @param {string} child */
  const own = (child) => Number(/^Pss: +(\d+)/m.exec(read(`/proc/${child}/smaps_rollup`))?.[1] ?? 0) / 1024;
  return children.reduce((sum, child) => sum + own(child) + memoryBelow(Number(child)), 0);
}

/**
 * The most memory that child processes took during `work`, above what they took before. Watching takes time, so
 * no run is both watched and timed.
 * @param {() => Promise<unknown>} work
 */
export async function peakMemory(work) {
  const before = memoryBelow();
  let peak = before;
  const watch = setInterval(() => (peak = Math.max(peak, memoryBelow())), 100);
  await work().finally(() => clearInterval(watch));
  return Math.max(peak, memoryBelow()) - before;
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Promise<{ seconds: number, output: string }>}
 */
export function run(program, args, env) {
  return new Promise((resolve, reject) => {
    const began = performance.now();
    const child = spawn(program, args, { stdio: ["ignore", "pipe", "ignore"], env: { ...process.env, ...env } });
    /** @type {Buffer[]} */
    const parts = [];
    child.stdout.on("data", (part) => parts.push(part));
    child.on("error", reject);
    child.on("close", (code) => {
      // ripgrep exits with 1 when it finds nothing.
      if (code === 0 || code === 1) resolve({ seconds: (performance.now() - began) / 1000, output: Buffer.concat(parts).toString() });
      else reject(new Error(`${program} exited with ${code}`));
    });
  });
}

/** @param {number[]} numbers */
export const median = (numbers) => numbers.toSorted((left, right) => left - right)[numbers.length >> 1];
