// One Chromium for a file of tests.

import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { chromium } from "playwright-core";

const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

export const browser = await chromium.launch({ executablePath });
after(() => browser.close());
