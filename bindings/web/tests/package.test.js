import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test, { before } from "node:test";
import { fileURLToPath } from "node:url";
import * as vite8 from "vite";
import * as vite7 from "vite7";
import { SPACES, Wug, WugError } from "wug";
import { browser } from "./browser.js";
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

const run = (program, ...words) => execFileSync(program, words, { cwd: folder, encoding: "utf8" });
const manual = readFileSync(join(web, "README.md"), "utf8");
const [example, bundled] = [...manual.matchAll(/```ts\n(.*?)```/gs)].map((match) => match[1]);

before(() => {
  const [{ filename }] = JSON.parse(run("npm", "pack", web, "--ignore-scripts", "--json"));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${filename}`);
});

test("the packed package has its notices, and its types hold", () => {
  const credit = readFileSync(join(folder, "node_modules/wug/dist/spaces/CREDIT.md"), "utf8");
  assert.match(credit, /creativecommons.org\/licenses\/by-sa\/4.0.*WordNet 3.0 Copyright/s);

  writeFileSync(join(folder, "example.ts"), example);
  const settings = ["--strict", "--module", "nodenext", "--target", "es2022"];
  run(join(web, "node_modules/.bin/tsc"), ...settings, "example.ts");
  assert.match(run(process.execPath, "example.js"), /heater/);
});

async function assertPrints(address, expected) {
  const page = await browser.newPage();
  const outcome = new Promise((resolve, reject) => {
    page.on("console", (message) => message.text().match(expected) && resolve());
    page.on("pageerror", reject);
  });
  await Promise.all([outcome, page.goto(address)]);
  await page.close();
}

// Version 8 prepares packages for its dev server in another way.
for (const vite of [vite7, vite8]) {
  test(
    `Vite ${vite.version} serves and bundles it, with only the space in use`,
    { timeout: 300_000 },
    async () => {
      // Each program, what it prints, and the files of spaces in its bundle.
      const programs = {
        example: [example, /^heater$/, /^english\.wug-[^,]*$/],
        chip: [example.replace("SPACES.full", "SPACES.chip"), /^heater$/, /^english-768k[^,]*$/],
        bundled: [bundled, /\bdog\b/, /^english-768k[^,]*\.wug$/],
        core: [bundled.replace('"wug"', '"wug/core"'), /\bdog\b/, /^english-768k[^,]*\.wug$/],
        none: ['import { Wug } from "wug"; Wug.open().catch(console.log);', /name a space/, /^$/],
      };
      for (const [name, [code]] of Object.entries(programs)) {
        writeFileSync(join(folder, `${name}.ts`), code);
        writeFileSync(
          join(folder, `${name}.html`),
          `<script type="module" src="${name}.ts"></script>`,
        );
      }
      const settings = { root: folder, configFile: false, logLevel: "error" };
      const server = await vite.createServer({
        ...settings,
        server: { host: "127.0.0.1", port: 0 },
      });
      const [address] = (await server.listen()).resolvedUrls.local;
      try {
        for (const [name, [, printed]] of Object.entries(programs)) {
          await assertPrints(`${address}${name}.html`, printed);
        }
      } finally {
        await server.close();
      }

      for (const [name, [, printed, spaces]] of Object.entries(programs)) {
        const input = join(folder, `${name}.html`);
        await vite.build({ ...settings, build: { rollupOptions: { input } } });
        const assets = join(folder, "dist/assets");
        const isLarge = (file) => statSync(join(assets, file)).size > 500_000;
        const large = readdirSync(assets).filter((file) => isLarge(file) && !/\.wasm$/.test(file));
        assert.match(large.join(), spaces, name);
        const preview = await vite.preview({ ...settings, preview: { host: "127.0.0.1", port: 0 } });
        const built = `${preview.resolvedUrls.local[0]}${name}.html`;
        await assertPrints(built, printed).finally(() => preview.close());
      }
    },
  );
}
