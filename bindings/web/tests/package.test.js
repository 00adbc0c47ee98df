import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { SPACES, Wug, WugError } from "wug";
import { assertAlike, command, folder } from "./command.js";

const web = fileURLToPath(new URL("..", import.meta.url));
const SENTENCES = [
  "My zorp barked at the postman.",
  "Fry the zorp in butter, at the café.",
  "put the kettle on in the zorp",
];
const REMOTE = join(web, "../../examples/remote");

// The small one has the other network.
const spaces = { ...SPACES, small: new URL("../../../tests/files/space-v1.wug", import.meta.url) };

for (const [name, space] of Object.entries(spaces)) {
  test(`the ${name} space gives the command's guesses, vector and neighbours`, async () => {
    const wug = await Wug.open(space);
    const lexicon = `${name}.lex`;
    for (const sentence of SENTENCES) {
      const expected = command(
        "learn",
        "zorp",
        sentence,
        "--space",
        fileURLToPath(space),
        "--lexicon",
        lexicon,
      );
      const learned = wug.learn("zorp", sentence);
      assertAlike(learned.guesses, expected.guesses);
      assert.ok(
        learned.vector.every((value, index) => Math.abs(value - expected.vector[index]) < 0.002),
      );
      assert.ok(
        Math.abs(wug.near("zorp", 1)[0].similarity - expected.neighbours[0].similarity) < 0.002,
      );
    }
  });
}

test("pick and match give the command's labels", async () => {
  const wug = await Wug.open();
  const [things, actions] = ["things.tsv", "actions.tsv"].map((name) => join(REMOTE, name));
  const picked = wug.pick("zorp", SENTENCES[2], readFileSync(things, "utf8"));
  assertAlike(
    picked.labels,
    command("pick", "zorp", SENTENCES[2], "--labels", things).labels,
    "label",
  );
  const matched = wug.match("switch off the gloop", readFileSync(actions, "utf8"));
  assertAlike(
    matched.labels,
    command("match", "switch off the gloop", "--labels", actions).labels,
    "label",
  );
  assert.deepEqual(matched.unknown, ["gloop"]);

  const request = "turn the fan off and make it twenty degrees in the living room";
  const options = { things: readFileSync(things, "utf8") };
  const { commands, reason } = wug.match(request, readFileSync(actions, "utf8"), options);
  assert.equal(reason, "several");
  assert.equal(commands[1].slots[1].value, "lounge");
  assert.deepEqual(
    commands,
    command("match", request, "--labels", actions, "--things", things).commands,
  );

  wug.teach("gloop", "radiator");
  const labels = { device: ["heater", "lamp"], pet: ["dog", "cat"] };
  assert.equal(wug.pick("gloop", [], labels).label, "device");
  assert.equal(wug.pick("zorp", "I saw a zorp", labels, { threshold: 1 }).label, null);
});

test("a dry run and a refusal change nothing", async () => {
  const wug = await Wug.open(SPACES.chip);
  const dry = wug.listen(`${SENTENCES[0]} \ud800`, { dryRun: true });
  assert.ok(dry.words.some(({ word }) => word === "zorp"));
  wug.learn("zorp", SENTENCES, { dryRun: true });
  const refused = (kind) => (error) => error instanceof WugError && error.kind === kind;
  assert.throws(() => wug.teach("zorp", "snarfle"), refused("unknown-word"));
  assert.throws(() => wug.learn("zorp", "no such word"), refused("no-slot"));
  assert.throws(() => wug.near("dog", -1), refused("bad-argument"));
  assert.throws(() => wug.adopt(new Uint8Array(9)), /not a wug lexicon/);
  assert.deepEqual(wug.words(), []);
  await assert.rejects(Wug.open(readFileSync(SPACES.chip).subarray(0, 5000)), /cut short/);
});

test("the packed package installs, and its types hold", () => {
  const run = (program, ...words) =>
    execFileSync(program, words, { cwd: folder, encoding: "utf8" });
  const [{ filename }] = JSON.parse(run("npm", "pack", web, "--ignore-scripts", "--json"));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${filename}`);

  const manual = readFileSync(join(web, "README.md"), "utf8");
  writeFileSync(join(folder, "example.ts"), manual.match(/```ts\n(.*?)```/s)[1]);
  run(
    join(web, "node_modules/.bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "example.ts",
  );
  assert.match(run(process.execPath, "example.js"), /heater/);
});
