// Runs the `wug` command, which the package must agree with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const folder = mkdtempSync(join(tmpdir(), "wug-web-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** The command's JSON. `WUG` names it, if it is not on the path. */
export function command(...words) {
  return JSON.parse(execFileSync(process.env.WUG ?? "wug", [...words, "--json"], { cwd: folder }));
}

/** Both lists give each name the same probability, but for rounding. */
export function assertAlike(found, expected, key = "word") {
  assert.equal(found.length, expected.length);
  assert.equal(found[0][key], expected[0][key]);
  for (const { [key]: name, probability } of expected) {
    // A near tie for the last place may go either way.
    const own = found.find((one) => one[key] === name) ?? found.at(-1);
    assert.ok(
      Math.abs(own.probability - probability) < 0.005,
      `${name}: ${own.probability}, not ${probability}`,
    );
  }
}
