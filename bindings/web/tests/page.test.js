// The page in Chromium. SCREENSHOTS names a folder for pictures of it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test, { after } from "node:test";
import { fileURLToPath } from "node:url";
import { SPACES, Wug } from "wug";
import { browser } from "./browser.js";
import { command, folder } from "./command.js";

const BARKED = "My zorp barked at the postman.";

const PHONE = { viewport: { width: 340, height: 600 }, colorScheme: "dark" };
const CHIP = fileURLToPath(SPACES.chip);

const script = fileURLToPath(new URL("../scripts/serve.js", import.meta.url));
const server = spawn(process.execPath, [script], { env: { ...process.env, PORT: "0" } });
process.on("exit", () => server.kill());
const address = String(await once(server.stdout, "data")).match(/http\S+/)[0];
after(() => server.kill());

/** Runs a test on a fresh page, which may raise no error and ask no other server for anything. */
function onPage(name, body, options = {}) {
  test(name, async (report) => {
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
    await body(page, report);
    await context.close();
    assert.deepEqual(faults, []);
  });
}

const ready = (page) => page.locator("main[aria-busy=false]:not([inert])").waitFor();
const guesses = (page) => page.locator("article:first-child .guesses .name").allTextContents();
const words = (page) => page.locator("#words button").allTextContents();
const titles = (page) => page.locator("article h3").allTextContents();
const sentences = (page) => page.locator(".sentences p").allTextContents();
const text = (page, selector) => page.locator(selector).textContent();
const firstGuesses = (report) => report.guesses.slice(0, 5).map(({ word }) => word);

/** Does something, and waits for the worker's answer. */
const settled =
  (action) =>
  async (page, ...values) => {
    await action(page, ...values);
    await ready(page);
  };

const click = settled((page, name) => page.getByRole("button", { name }).first().click());
const fill = settled((page, selector, value) => page.locator(selector).fill(value));
const press = settled((page, key) => page.keyboard.press(key));
const switchTo = settled((page, space) => page.getByLabel(space).check());
const reload = settled((page) => page.reload());
const open = settled((page, name) => page.locator("#file").setInputFiles(join(folder, name)));

async function say(page, sentence) {
  await page.locator("#sentence").fill(sentence);
  await press(page, "Enter");
}

async function teach(page, meaning) {
  await page
    .getByLabel(/^Say what/)
    .first()
    .fill(meaning);
  await press(page, "Enter");
}

async function save(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, /^Save/)]);
  await download.saveAs(join(folder, name));
}

async function anotherTab(page) {
  const other = await page.context().newPage();
  await other.goto(address);
  await ready(other);
  return other;
}

async function picture(page, name, fullPage = true) {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage });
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
  assert.match(await text(page, "article .fault"), /Unknown word "snarfle"/);
  await teach(page, "heater");
  await reload(page);
  await picture(page, "taught");
  assert.deepEqual(await words(page), ["zorp", "gloop = heater"]);
  assert.equal(await page.locator("#matched .name").first().textContent(), "heat on");
  assert.equal(await page.locator("#picked strong").textContent(), "gloop: device");

  await fill(page, "#pick-labels", "warm,stove\ncold,snow");
  assert.match(await page.locator("#picked .name").first().textContent(), /warm/);
  await fill(page, "#pick-labels", "warm");
  assert.equal(await page.locator("#picked .fault").count(), 1);
});

onPage("a request shows its slots, or why nothing is done", async (page) => {
  const answer = async (request) => {
    await fill(page, "#request", request);
    return page.locator("#matched").textContent();
  };
  assert.match(await answer("switch the living room lights on"), /lights on room=lounge/);
  assert.match(await answer("turn on the lamp in the blick"), /Which room is "blick"/);
  assert.match(await answer("don't turn on the lamp"), /Nothing fits.*negated/);
  await fill(page, "#match-things", "room:<b>den</b>,blick");
  assert.match(await answer("turn on the lamp in the blick"), /room=<b>den<\/b>/);
});

onPage("files go to the command and come back, whatever the space", async (page) => {
  await switchTo(page, /chip/);
  await say(page, BARKED);
  await teach(page, "parrot");
  await save(page, "words.lex");
  command(...(await text(page, "#notice span")).match(/: wug (.*)/)[1].split(" "));
  const shown = command("lexicon", "show", "words.lex", "zorp");
  assert.deepEqual(
    [shown.meaning, shown.sentences[0].text, shown.current],
    ["parrot", BARKED, true],
  );

  command("teach", "blick", "soup", "--lexicon", "words.lex");
  await open(page, "words.lex");
  assert.match(await text(page, "#notice"), /had 1 word, and now have 2/);
  command("learn", "frell", "We ate a ripe frell.", "--space", CHIP, "--lexicon", "chip.lex");
  await open(page, "chip.lex");
  writeFileSync(join(folder, "a.txt"), "text");
  await open(page, "a.txt");
  assert.match(await text(page, "#notice"), /Could not open a.txt: not a wug lexicon/);
  assert.deepEqual(await words(page), ["zorp = parrot", "blick = soup", "frell"]);
});

onPage("a file that comes back brings what the command undid and forgot", async (page) => {
  await say(page, "We ate a ripe blick.");
  await say(page, "We fed the zorp.");
  await say(page, BARKED);
  await click(page, /^No,/);
  await teach(page, "parrot");
  await save(page, "undone.lex");
  await save(page, "older.lex");
  command("teach", "zorp", "--undo", "--lexicon", "undone.lex");
  command("lexicon", "forget", "undone.lex", "blick");
  command("lexicon", "forget", "undone.lex", "zorp", "--sentence", BARKED);

  for (const file of ["undone.lex", "older.lex"]) {
    await open(page, file);
    assert.deepEqual(await words(page), ["zorp"]);
    assert.deepEqual(await sentences(page), ["We fed the zorp."]);
    assert.equal(await page.locator("article .chips li").count(), 0);
  }
  await click(page, /^Forget/);
  await open(page, "older.lex");
  assert.deepEqual(await words(page), []);
});

onPage("there is one lexicon, whatever the space", async (page) => {
  await say(page, "switch on the gloop");
  await teach(page, "carafe");
  await say(page, "zorp carafe");
  await say(page, "blick carafe");
  await say(page, BARKED);
  await switchTo(page, /chip/);
  assert.deepEqual(
    await guesses(page),
    firstGuesses(command("learn", "zorp", BARKED, "--space", CHIP)),
  );
  await click(page, "gloop = carafe");
  assert.match(await text(page, "article"), /a chip cannot use it.*carafe/);
  await picture(page, "chip");
  await teach(page, "heater");
  assert.doesNotMatch(await text(page, "article"), /cannot/);
  assert.equal(await text(page, "#matched .name >> nth=0"), "heat on");

  await reload(page);
  assert.ok(await page.getByLabel(/chip/).isChecked());
  await switchTo(page, /Full/);
  assert.deepEqual(await words(page), ["gloop = heater", "zorp", "blick"]);
  assert.deepEqual(await sentences(page), ["blick carafe"]);
  await click(page, /^zorp$/);
  assert.deepEqual((await sentences(page)).sort(), [BARKED, "zorp carafe"]);
});

onPage("two tabs lose neither words nor labels", async (page) => {
  const other = await anotherTab(page);
  await fill(page, "#pick-labels", "warm,stove\ncold,snow");
  await other.locator("#picked").getByText("warm").first().waitFor();
  await other.locator("#pick-labels").press("Control+End");
  await other.keyboard.insertText("\nwet,rain");
  await page.locator("#picked").getByText("wet").first().waitFor();
  assert.equal((await page.locator("#pick-labels").inputValue()).split("\n").length, 3);

  // Neither waits for the other, nor for its own last word.
  const keepAll = (names) => {
    for (const name of names) {
      document.getElementById("sentence").value = `We ate a ripe ${name}.`;
      document.getElementById("say").requestSubmit();
    }
  };
  const names = [
    ["blick", "frell", "snarp"],
    ["gloop", "zorp", "quib"],
  ];
  await Promise.all([page.evaluate(keepAll, names[0]), other.evaluate(keepAll, names[1])]);
  for (const tab of [page, other]) {
    await tab.getByText("6 words.").waitFor();
    assert.deepEqual((await words(tab)).sort(), names.flat().sort());
  }

  await click(page, /^Forget/);
  await say(other, "We fed the wampimuk.");
  await click(page, /^Undo$/);
  assert.match(await text(page, "#notice"), /another tab has changed/);
  assert.ok((await words(await anotherTab(page))).includes("wampimuk"));
});

onPage("3,000 words that were read are stored, found and cleared", async (page, report) => {
  const letter = (number) => "bcdfghjklmnpqrtvwxzy"[Math.floor(number) % 20];
  const names = Array.from(
    { length: 3000 },
    (_, n) => `q${letter(n)}u${letter(n / 20)}o${letter(n / 400)}q`,
  );
  const uses = [
    "We ate a ripe _ for lunch.",
    "My _ barked at the postman.",
    "He tuned the _ first.",
  ];
  writeFileSync(
    join(folder, "text"),
    names.map((name, n) => uses[n % 3].replace("_", name)).join("\n"),
  );
  command("read", "text", "--lexicon", "many.lex");

  for (const [step, action] of Object.entries({ open, reload })) {
    const start = performance.now();
    await action(page, "many.lex");
    report.diagnostic(`${step}: ${Math.round(performance.now() - start)} ms`);
    assert.match(await text(page, "#count"), /^3,000 words/);
  }
  await switchTo(page, /chip/);
  await fill(page, "#search", names[4].toUpperCase());
  assert.deepEqual(await words(page), [names[4]]);
  await click(page, names[4]);
  assert.deepEqual(await sentences(page), [`My ${names[4]} barked at the postman.`]);
  assert.equal((await guesses(page)).length, 5);

  page.on("dialog", (question) => question.accept());
  await click(page, "Clear all");
  await click(page, /^Undo$/);
  assert.deepEqual(await words(page), [names[4]]);
  await click(page, "Clear all");
  await reload(page);
  assert.match(await text(page, "#count"), /^None yet/);
  await open(page, "many.lex");
  assert.match(await text(page, "#count"), /^3,000 words/);
});

onPage("what the browser will not store is refused", async (page) => {
  const tools = await page.context().newCDPSession(page);
  const origin = new URL(address).origin;
  await tools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  await say(page, BARKED);
  assert.match(await text(page, "#hint"), /would not store.*nothing has changed/);
  await fill(page, "#request", "hello");
  assert.deepEqual(await words(page), []);
});

onPage("a browser that stores nothing says so, and the page works", async (page) => {
  await page.context().route("**/worker-*.js", async (route) => {
    const code = await (await route.fetch()).text();
    await route.fulfill({
      contentType: "text/javascript",
      body: `IDBFactory.prototype.open = null; ${code}`,
    });
  });
  await reload(page);
  await say(page, BARKED);
  await teach(page, "snarfle");
  assert.deepEqual(await words(page), ["zorp"]);
  assert.ok(await page.getByText("This browser stores nothing").isVisible());
});

onPage("words that release 2 stored are taken in, and none is dropped", async (page) => {
  const [full, chip] = [await Wug.open(), await Wug.open(SPACES.chip)];
  full.teach("gloop", "carafe");
  chip.learn("zorp", BARKED);
  command(
    "learn",
    "blick",
    "a ripe blick",
    "--space",
    CHIP,
    "--lexicon",
    "bare.lex",
    "--keep-sentences",
    "0",
  );
  chip.adopt(readFileSync(join(folder, "bare.lex")));
  const files = [chip.save(), full.save(), [1, 2]].map((file) =>
    Buffer.from(file).toString("base64"),
  );
  await page.evaluate((stored) => localStorage.setItem("wug.words", stored), files.join(" "));

  for (const visit of ["first", "second"]) {
    await reload(page);
    assert.deepEqual(await words(page), ["zorp", "gloop = carafe"], visit);
    assert.match(await text(page, "#aside"), /blick.*not a wug lexicon/);
    assert.equal(await page.evaluate(() => localStorage.getItem("wug.words")), null);
  }
});

onPage("an answer keeps its own word alone, and a phrase stays whole", async (page) => {
  await fill(page, "#sentence", "Zbigniewa fed teh zorp a biscuit.");
  assert.ok((await titles(page)).length > 1);
  await picture(page, "several");
  await click(page, /^Yes, zorp/);
  assert.match((await words(page)).join(), /^zorp = \w+$/);

  await fill(page, "#word", "sous vide");
  await say(page, "Cook the steak sous vide.");
  await say(page, "We cooked the blick sous-vide for an hour.");
  assert.deepEqual(await titles(page), ["blick may mean", "sous vide may mean"]);
  assert.deepEqual((await words(page)).slice(1), ["sous vide", "blick"]);
});

onPage("a double click acts once, and a removal can be undone", async (page) => {
  for (const sentence of [BARKED, "We fed the zorp.", "A zorp has a tail."]) {
    await say(page, sentence);
  }
  const twice = settled(async (page, name) => {
    await page.getByRole("button", { name }).first().click();
    await ready(page);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  });
  await twice(page, /^Remove/);
  assert.equal((await sentences(page)).length, 2);
  await click(page, /^Undo$/);
  await twice(page, /^No,/);
  assert.equal(await page.getByRole("button", { name: /^Undo “not/ }).count(), 1);
  await click(page, /^Forget/);
  await click(page, /^Undo$/);
  await reload(page);
  assert.equal((await sentences(page)).length, 3);
});

onPage("a denial rules out", async (page) => {
  const lessons = {
    "not a lamp": ["not lamp"],
    "It isn't the lamp.": ["not lamp"],
    "no, not a lamp or a fan": ["not lamp", "not fan"],
    "a heater, not a lamp": ["means heater", "not lamp"],
    "not a lamp but a heater": ["means heater", "not lamp"],
    "It's neither a lamp nor a fan": ["not lamp", "not fan"],
    no: ["means no"],
  };
  for (const [typed, expected] of Object.entries(lessons)) {
    await say(page, "switch on the gloop");
    await teach(page, typed);
    const undos = await page.locator("article .chips button").allTextContents();
    assert.deepEqual(undos.sort(), expected.map((said) => `Undo “${said}”`).sort(), typed);
    await click(page, /^Forget/);
  }
});

onPage(
  "on a phone, buttons fit a finger and errors are in sight and in its terms",
  async (page) => {
    const isRefused = async (selector, cause) => {
      const message = await text(page, selector);
      assert.match(message, cause);
      assert.doesNotMatch(message, /`|wug (learn|read)|--|\btab\b/);
      const { y, height } = await page.locator(selector).boundingBox();
      assert.ok(y >= 0 && y + height <= PHONE.viewport.height, message);
    };
    await say(page, BARKED);
    await teach(page, "qqqxxxzzz");
    await picture(page, "phone-error", false);
    await isRefused("article .fault", /Unknown word/);
    await say(page, "zorp and ".repeat(150));
    await isRefused("#hint", /limit/);
    await fill(page, "#sentence", "");
    await fill(page, "#pick-labels", "");
    assert.match(await text(page, "#picked"), /a label, a comma and an example/);
    writeFileSync(join(folder, "a.txt"), "text");
    await open(page, "a.txt");
    await picture(page, "phone-notice", false);
    await isRefused("#notice", /Could not open/);

    for (const button of await page.getByRole("button").all()) {
      const { width, height } = await button.boundingBox();
      assert.ok(Math.min(width, height) >= 44, await button.textContent());
    }
  },
  { ...PHONE, isMobile: true, hasTouch: true },
);

onPage("the spaces' notices are given", async (page) => {
  assert.match(await text(page, "footer"), /WordNet 3.0 Copyright 2006/);
  assert.equal(await page.locator("a[href*='creativecommons.org/licenses/by-sa/4.0']").count(), 1);
  const credits = new URL(await page.getByText("credits").getAttribute("href"), address);
  assert.match(await (await fetch(credits)).text(), /by-sa\/4.0.*WordNet 3.0 Copyright/s);
});

onPage("loading shows its progress, and a failure leaves the page working", async (page) => {
  let hold;
  const held = new Promise((resolve) => (hold = resolve));
  await page.context().route("**/english-768k.wug", hold);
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
  await fill(page, "#pick-labels", "<i>pet</i>,dog\n<u>food</u>,soup");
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
    await press(page, "Enter");
    const [first] = await guesses(page);
    await tabTo("[aria-label^=No]");
    await press(page, "Enter");
    await picture(page, "phone");
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

    const [next] = await guesses(page);
    assert.notEqual(next, first);
    await page.keyboard.press("Tab");
    await press(page, "Space");
    assert.ok((await titles(page))[0].endsWith(`means ${next}`));
  },
  PHONE,
);
