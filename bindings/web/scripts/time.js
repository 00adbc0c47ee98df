// Measures the CPU time in which the page answers a new sentence in Chromium: its guesses, its
// label and the layout. The page must be served: `node scripts/time.js http://127.0.0.1:8080/`.

import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

const WORDS = [..."bcdfghjklmnpqrstvwxz"].map((letter) => `${letter}orpa`);

function type(sentence) {
  const field = document.getElementById("sentence");
  field.value = sentence;
  field.dispatchEvent(new Event("input"));
  document.body.getBoundingClientRect();
}

const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
await page.goto(process.argv[2]);
const tools = await page.context().newCDPSession(page);
await tools.send("Performance.enable");

async function threadMilliseconds() {
  const { metrics } = await tools.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
}

for (const space of ["full", "chip"]) {
  await page.locator(`[value=${space}]`).check();
  await page.locator("main:not([inert])").waitFor();
  const times = [];
  for (const word of WORDS) {
    const start = await threadMilliseconds();
    await page.evaluate(type, `Could you put the ${word} on the table in the kitchen, please?`);
    times.push((await threadMilliseconds()) - start);
  }
  times.sort((a, b) => a - b);
  const median = times[times.length / 2];
  console.log(`${space}: median ${median.toFixed(0)} ms, slowest ${times.at(-1).toFixed(0)} ms`);
}
await browser.close();
