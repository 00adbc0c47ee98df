// Connects the page's controls to the worker, and shows what it answers.

import { wrap } from "comlink";
import { cardView } from "./card.js";
import { button, byId, element, tell } from "./dom.js";
import { showMatch, showPicks } from "./labelling.js";
import { keepSetting, setting } from "./settings.js";
import type { Field, Query, Reader } from "./view.js";
import type { Service, SpaceName, Step } from "./worker.js";

type View = ReturnType<Reader["view"]>;

const REMEMBERED: Field[] = ["pick-labels", "request", "match-labels", "match-things"];
const FIELDS: Field[] = ["sentence", "word", "search", ...REMEMBERED];

const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
const wug = wrap<Service>(worker);
const otherTabs = new BroadcastChannel("wug");
const radios = [...document.querySelectorAll<HTMLInputElement>("[name=space]")];
const field = (name: Field) => byId<HTMLInputElement>(name);
const progress = byId<HTMLProgressElement>("progress");
const fileInput = byId<HTMLInputElement>("file");
const notice = byId("notice");

let space: SpaceName = "full";
let chosen: string[] = [];
let unanswered = 0;
let showing = Promise.resolve();
let isStale = false;
let cardsOnShow = "";

async function busy<T>(work: Promise<T>): Promise<T> {
  byId("main").ariaBusy = String(++unanswered > 0);
  return work.finally(() => (byId("main").ariaBusy = String(--unanswered > 0)));
}

const query = () =>
  ({ ...Object.fromEntries(FIELDS.map((name) => [name, field(name).value])), chosen }) as Query;

/** Shows the page afresh. Keys that are pressed while the worker is busy share one answer. */
function show(): Promise<void> {
  isStale = true;
  showing = showing.then(async () => {
    if (isStale) {
      isStale = false;
      await wug.view(space, query()).then(draw, (error) => tell(notice, error));
    }
  });
  return busy(showing);
}

function draw({ cards, picks, matched, list, setAside, isStored }: View): void {
  tell(byId("hint"), cards instanceof Error ? cards : "");
  const shown = cards instanceof Error ? [] : cards;
  // Drawing the same cards again would lose what is being typed in one.
  if (cardsOnShow !== JSON.stringify(shown)) {
    cardsOnShow = JSON.stringify(shown);
    byId("cards").replaceChildren(...shown.map((card) => cardView(card, correct)));
  }
  showPicks(picks);
  showMatch(matched);

  const lines = list.words.map(({ word, meaning }) => {
    const text = meaning === null ? word : `${word} = ${meaning}`;
    const chip = button(text, () => choose(word));
    return element("li", {}, chip);
  });
  byId("words").replaceChildren(...lines);
  byId("finder").hidden = byId("clear").hidden = list.all + setAside.length === 0;
  const some = list.found > lines.length ? `. ${lines.length} are listed: search for others` : "";
  const found = list.found < list.all ? `${list.found.toLocaleString()} of ` : "";
  const none = "None yet. Keep a sentence, or teach a meaning.";
  byId("count").textContent = list.all === 0 ? none : `${found}${count(list.all)}${some}.`;
  byId("unstored").hidden = isStored;
  byId("aside").textContent = setAside.length > 0 ? `Set aside: ${setAside.join("; ")}` : "";
}

const count = (words: number) => `${words.toLocaleString()} ${words === 1 ? "word" : "words"}`;

/** Shows these words in place of the sentence, unless another has been typed meanwhile. */
function putAway(sentence: string, words: string[]): void {
  if (field("sentence").value.normalize().trim() === sentence.normalize().trim()) {
    field("sentence").value = field("word").value = "";
    chosen = words;
  }
}

function focusOn(word: string): void {
  const card = [...byId("cards").children].find((card) => card.ariaLabel === word);
  (card?.querySelector("h3") ?? byId("say-title")).focus();
}

async function choose(word: string): Promise<void> {
  putAway(field("sentence").value, [word]);
  await show();
  focusOn(word);
}

/** Makes a change, and says whether it was made. Any text that it gives is shown, with an undo. */
async function change(work: () => Promise<string | void>, faults = notice): Promise<boolean> {
  [notice, faults].forEach((place) => tell(place, ""));
  try {
    const done = await busy(work());
    const undo = button("Undo", () => change(() => wug.undo()));
    tell(notice, done ?? "", undo);
  } catch (error) {
    tell(faults, error);
    faults.scrollIntoView({ block: "nearest" });
    return false;
  }
  otherTabs.postMessage("changed");
  await show();
  return true;
}

async function correct(word: string, steps: Step[], faults: HTMLElement, done?: string) {
  const work = async () => {
    await wug.take(steps);
    const sentence = steps.find(([act]) => act === "learn")?.[2];
    // The sentence stays while it has other words to answer for.
    if (sentence !== undefined && byId("cards").children.length === 1) {
      putAway(sentence, [word]);
    }
    return done;
  };
  if (await change(work, faults)) {
    focusOn(word);
  }
}

async function openFile(file: File): Promise<string> {
  tell(notice, `Opening ${file.name}…`);
  const { left, had, has } = await wug.open(file).catch((error) => {
    throw new Error(`Could not open ${file.name}: ${error.message}`);
  });
  const why = left[0] && ` ${left.length} stayed out, such as ${left[0].word}: ${left[0].cause}.`;
  return `You had ${count(had)}, and now have ${has.toLocaleString()}.${why ?? ""}`;
}

async function saveFile(): Promise<void> {
  const href = URL.createObjectURL(await wug.save());
  element("a", { href, download: "words.lex" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  tell(notice, "Saved. This page opens it again, and so does: wug lexicon list words.lex");
}

async function useSpace(name: SpaceName): Promise<void> {
  const isWanted = () => radios.some(({ checked, value }) => checked && value === name);
  progress.removeAttribute("value");
  byId("loading").hidden = false;
  try {
    await busy(wug.prepare(name));
    space = isWanted() ? name : space;
    keepSetting("space", space);
  } catch (error) {
    tell(notice, new Error(`The known words could not be loaded: ${(error as Error).message}`));
    radios.forEach((radio) => (radio.checked = radio.value === space));
  }
  byId("loading").hidden = true;
  await show();
}

/** Takes on what another tab has changed. A tab that was asleep has had no message of it. */
function catchUp(): void {
  for (const name of REMEMBERED) {
    field(name).value = setting(name) ?? field(name).value;
  }
  show();
}

function connect(): void {
  for (const name of FIELDS) {
    field(name).oninput = () => {
      if (REMEMBERED.includes(name) && !keepSetting(name, field(name).value)) {
        tell(notice, new Error("the browser would not store that text, so keep a copy of it"));
      }
      show();
    };
  }
  byId("say").onsubmit = (event) => {
    event.preventDefault();
    const typed = query();
    change(async () => putAway(typed.sentence, await wug.keep(space, typed)), byId("hint"));
  };
  byId("save").onclick = saveFile;
  byId("open").onclick = () => fileInput.click();
  fileInput.onchange = () => {
    const file = fileInput.files?.[0];
    fileInput.value = "";
    file && change(() => openFile(file));
  };
  byId("clear").onclick = () =>
    confirm("Clear all of your words?") && change(() => wug.clear().then(() => "Cleared."));
  radios.forEach((radio) => (radio.onchange = () => useSpace(radio.value as SpaceName)));
  otherTabs.onmessage = window.onstorage = window.onfocus = catchUp;

  // The first click may put another button under the pointer.
  const ignoreSecondClick = (event: MouseEvent) => {
    if (event.detail > 1 && event.target instanceof HTMLButtonElement) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("click", ignoreSecondClick, { capture: true });
}

worker.onmessage = ({ data }) => data.progress && (progress.value = data.progress);
worker.onerror = () => tell(notice, new Error("this browser could not start wug"));
try {
  const newest = await wug.start();
  if (newest !== undefined) {
    putAway(field("sentence").value, [newest]);
  }
  const earlier = setting("words");
  if (earlier && (await wug.inherit(earlier).catch((error) => void tell(notice, error)))) {
    keepSetting("words", null);
  }
  connect();
  const wanted = setting("space") === "chip" ? "chip" : "full";
  radios.forEach((radio) => (radio.checked = radio.value === wanted));
  catchUp();
  await useSpace(wanted);
  byId("main").inert = byId("spaces").inert = false;
} catch (error) {
  byId("loading").hidden = true;
  tell(notice, new Error(`The known words could not be loaded: ${(error as Error).message}`));
}
