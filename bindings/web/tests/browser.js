// One Chromium for a file of tests, and a server on this machine for a folder.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { after } from "node:test";
import { chromium } from "playwright-core";
import sirv from "sirv";

const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

export const browser = await chromium.launch({ executablePath });
after(() => browser.close());

export async function serve(folder) {
  const server = createServer(sirv(folder)).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}
