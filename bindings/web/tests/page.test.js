// The page in Chromium. SCREENSHOTS names a folder for pictures of it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import test, { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { command, folder } from "./command.js";

const BARKED = "My zorp barked at the postman.";

const server = spawn(
  process.execPath,
  [fileURLToPath(new URL("../scripts/serve.js", import.meta.url))],
  {
    env: { ...process.env, PORT: "0" },
  },
);
process.on("exit", () => server.kill());
const address = String(await once(server.stdout, "data")).match(/http\S+/)[0];
const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(async () => {
  await browser.close();
  server.kill();
});

/** Runs a test on a fresh page, which may raise no error and ask no other server for anything. */
function onPage(name, body, options = {}) {
  test(name, async () => {
    const context = await browser.newContext({
      viewport: { width: 1200, height: 900 },
      ...options,
    });
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error().message));
    context.on(
      "request",
      (request) => request.url().startsWith(address) || faults.push(request.url()),
    );
    const page = await context.newPage();
    await page.goto(address);
    await ready(page);
    await body(page);
    await context.close();
    assert.deepEqual(faults, []);
  });
}

const ready = (page) => page.locator("main:not([inert])").waitFor();
const guesses = (page) => page.locator("article:first-child .guesses .name").allTextContents();
const words = (page) => page.locator("#words button").allTextContents();
const title = (page) => page.locator("article h3").textContent();
const click = (page, name) => page.getByRole("button", { name }).click();
const firstGuesses = (report) => report.guesses.slice(0, 5).map(({ word }) => word);

async function say(page, sentence) {
  await page.locator("#sentence").fill(sentence);
  await page.keyboard.press("Enter");
}

async function teach(page, meaning) {
  await page.getByLabel(/^Say what/).fill(meaning);
  await page.keyboard.press("Enter");
}

async function switchTo(page, space) {
  await page.getByLabel(space).check();
  await ready(page);
}

async function picture(page, name) {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
  }
}

onPage("a word is guessed, refined, corrected, used and kept", async (page) => {
  await picture(page, "start");
  assert.deepEqual(await guesses(page), firstGuesses(command("learn", "zorp", BARKED)));
  assert.equal(await page.locator(".weighed").count(), 5);
  assert.match(await page.locator("#picked .name").first().textContent(), /pet/);
  assert.deepEqual(await words(page), []);

  await say(page, BARKED);
  await say(page, "We fed the zorps.");
  const both = firstGuesses(command("learn", "zorp", BARKED, "We fed the zorps."));
  assert.deepEqual(await guesses(page), both);
  await click(page, new RegExp(`does not mean ${both[0]}$`));
  assert.ok(!(await guesses(page)).includes(both[0]));
  await picture(page, "ruled-out");
  await click(page, /^Undo/);
  assert.deepEqual(await guesses(page), both);

  assert.match(await page.locator("#matched").textContent(), /does not know: gloop/);
  await say(page, "switch on the gloop");
  await teach(page, "snarfle");
  assert.match(await page.locator("#say-message").textContent(), /Unknown word "snarfle"/);
  await teach(page, "heater");
  await page.reload();
  await ready(page);
  await picture(page, "taught");
  assert.deepEqual(await words(page), ["zorp", "gloop = heater"]);
  assert.equal(await page.locator("#matched .name").first().textContent(), "heat on");
  assert.equal(await page.locator("#picked strong").textContent(), "gloop: device");

  await page.locator("#pick-labels").fill("warm,stove\ncold,snow");
  assert.match(await page.locator("#picked .name").first().textContent(), /warm/);
  await page.locator("#pick-labels").fill("warm");
  assert.equal(await page.locator("#picked .fault").count(), 1);
});

onPage("a request shows its slots, or why nothing is done", async (page) => {
  const answer = async (request) => {
    await page.locator("#request").fill(request);
    return page.locator("#matched").textContent();
  };
  assert.match(await answer("switch the living room lights on"), /lights on room=lounge/);
  assert.match(await answer("turn on the lamp in the blick"), /Which room is "blick"/);
  assert.match(await answer("don't turn on the lamp"), /Nothing fits.*negated/);
  await page.locator("#match-things").fill("room:<b>den</b>,blick");
  assert.match(await answer("turn on the lamp in the blick"), /room=<b>den<\/b>/);
});

onPage("files go to the command and come back", async (page) => {
  await say(page, BARKED);
  await teach(page, "parrot");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    click(page, "Save as a file"),
  ]);
  await download.saveAs(join(folder, "words.lex"));
  const shown = command("lexicon", "show", "words.lex", "zorp");
  assert.deepEqual(
    [shown.meaning, shown.sentences[0].text, shown.current],
    ["parrot", BARKED, true],
  );

  command("teach", "blick", "soup", "--lexicon", "words.lex");
  await page.locator("#file").setInputFiles(join(folder, "words.lex"));
  await page.getByText("Added the words").waitFor();
  await page
    .locator("#file")
    .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("text") });
  await page.getByText("Could not open a.txt: not a wug lexicon").waitFor();
  assert.deepEqual(await words(page), ["zorp = parrot", "blick = soup"]);
});

onPage("no word is lost between the spaces, or between tabs", async (page) => {
  await say(page, "switch on the gloop");
  await teach(page, "carafe");
  await say(page, BARKED);
  await switchTo(page, /chip/);
  const chip = fileURLToPath(new URL("../dist/spaces/english-768k.wug", import.meta.url));
  assert.deepEqual(
    await guesses(page),
    firstGuesses(command("learn", "zorp", BARKED, "--space", chip)),
  );
  assert.match(await page.locator("#aside").textContent(), /gloop.*carafe/);

  const other = await page.context().newPage();
  await other.goto(address);
  await ready(other);
  assert.ok(await other.getByLabel(/chip/).isChecked());
  await say(other, "We ate a ripe blick.");
  await page.getByRole("button", { name: "blick" }).waitFor();
  await switchTo(page, /Full/);
  assert.deepEqual((await words(page)).sort(), ["blick", "gloop = carafe", "zorp"]);
});

onPage("loading shows its progress, and a failure leaves the page working", async (page) => {
  let hold;
  const held = new Promise((resolve) => (hold = resolve));
  await page.route("**/english-768k.wug", hold);
  await page.getByLabel(/chip/).check();
  assert.ok(await page.getByRole("progressbar").isVisible());
  await (await held).fulfill({ status: 503, body: "busy" });
  await page.getByText(/could not be loaded.*503/).waitFor();
  assert.ok(await page.getByLabel(/Full/).isChecked());
  await say(page, BARKED);
  assert.deepEqual(await words(page), ["zorp"]);
});

onPage("typed text stays text", async (page) => {
  const markup = '<img src=x onerror="document.title=1"> 😀 <b>My</b> zorp barked';
  await page.locator("#word").fill("zorp");
  await say(page, markup);
  await page.locator("#pick-labels").fill("<i>pet</i>,dog\n<u>food</u>,soup");
  assert.equal(await page.locator(".sentences p").textContent(), markup);
  assert.ok((await page.locator(".weighed").allTextContents()).includes("barked"));
  assert.match(await page.locator("#picked").textContent(), /<i>pet<\/i>/);
  assert.equal(await page.locator("main :is(img, b, i, u)").count(), 0);
});

onPage(
  "it works by keyboard alone, at a phone's width",
  async (page) => {
    const tabTo = async (selector) => {
      for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
        assert.ok(presses < 30, selector);
        await page.keyboard.press("Tab");
      }
    };
    await tabTo("#sentence");
    await page.keyboard.insertText(`I parked my ${"blick".repeat(12)} outside`);
    await page.keyboard.press("Enter");
    const [first] = await guesses(page);
    await tabTo("[aria-label^=No]");
    await page.keyboard.press("Enter");
    await picture(page, "phone");
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

    const [next] = await guesses(page);
    assert.notEqual(next, first);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Space");
    assert.ok((await title(page)).endsWith(`means ${next}`));
  },
  { viewport: { width: 340, height: 700 }, colorScheme: "dark" },
);
