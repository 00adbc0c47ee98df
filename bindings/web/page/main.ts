// Loads a space, and connects the page's controls.

import { SPACES, Wug } from "../lib/index.js";
import { byId, element, tell } from "./dom.js";
import { showMatch } from "./labelling.js";
import { keepSetting, setting, Shelf, WORDS_KEY } from "./shelf.js";
import { Workbench } from "./workbench.js";

type SpaceName = keyof typeof SPACES;

const radios = [...document.querySelectorAll<HTMLInputElement>("[name=space]")];
const progress = byId<HTMLProgressElement>("progress");
const fileInput = byId<HTMLInputElement>("file");
const fileMessage = byId("file-message");

let bench: Workbench | undefined;
let inUse: SpaceName | undefined;
/** Counts the spaces asked for, so that a slow one cannot replace a later choice. */
let asked = 0;

function check(name: SpaceName | undefined): void {
  radios.forEach((radio) => (radio.checked = radio.value === name));
}

function showLoading(isLoading: boolean): void {
  progress.removeAttribute("value");
  byId("loading").hidden = !isLoading;
  byId("main").inert = isLoading || bench === undefined;
}

async function useSpace(name: SpaceName): Promise<void> {
  const turn = ++asked;
  check(name);
  showLoading(true);
  tell(byId("notice"), "");
  try {
    const wug = await Wug.open(SPACES[name], (loaded, total) => {
      if (turn === asked && total !== null) {
        progress.value = loaded / total;
      }
    });
    if (turn === asked) {
      start(wug);
      inUse = name;
      keepSetting("space", name);
    }
  } catch (error) {
    if (turn === asked) {
      tell(
        byId("notice"),
        new Error(`The known words could not be loaded: ${(error as Error).message}`),
      );
      check(inUse);
    }
  }
  if (turn === asked) {
    showLoading(false);
  }
}

function start(wug: Wug): void {
  const shelf = new Shelf(wug);
  shelf.restore(bench?.shelf.files());
  if (bench === undefined) {
    bench = new Workbench(shelf);
    const last = wug.words().at(-1);
    if (last !== undefined) {
      bench.choose(last.word, false);
    }
  }
  bench.shelf = shelf;
  bench.showAll();
}

function saveFile(shelf: Shelf): void {
  const href = URL.createObjectURL(new Blob([shelf.wug.save()]));
  element("a", { href, download: "words.lex" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const space = inUse === "chip" ? " --space english-768k.wug" : "";
  tell(fileMessage, `The command opens it: wug lexicon show words.lex WORD${space}`);
}

async function openFile(bench: Workbench, file: File): Promise<void> {
  try {
    bench.shelf.add(new Uint8Array(await file.arrayBuffer()));
    bench.showAll();
    bench.store();
    tell(fileMessage, `Added the words of ${file.name}.`);
  } catch (error) {
    tell(fileMessage, new Error(`Could not open ${file.name}: ${(error as Error).message}`));
  }
}

for (const radio of radios) {
  radio.onchange = () => useSpace(radio.value as SpaceName);
}
byId("sentence").oninput = byId("word").oninput = () => bench?.showCards();
byId("say").onsubmit = (event) => {
  event.preventDefault();
  bench?.keepSentence();
};

const panels = {
  "pick-labels": () => bench?.showPicks(),
  "match-labels": () => bench && showMatch(bench.shelf.wug),
  "match-things": () => bench && showMatch(bench.shelf.wug),
  request: () => bench && showMatch(bench.shelf.wug),
};
for (const [id, show] of Object.entries(panels)) {
  const field = byId<HTMLInputElement | HTMLTextAreaElement>(id);
  field.value = setting(id) ?? field.value;
  field.oninput = () => {
    keepSetting(id, field.value);
    show();
  };
}

byId("save").onclick = () => bench && saveFile(bench.shelf);
byId("open").onclick = () => fileInput.click();
fileInput.onchange = async () => {
  const file = fileInput.files?.[0];
  if (bench !== undefined && file !== undefined) {
    await openFile(bench, file);
  }
  fileInput.value = "";
};

// Another tab has changed the words.
addEventListener("storage", ({ key }) => {
  if (key === WORDS_KEY) {
    bench?.shelf.restore();
    bench?.showAll();
  }
});

await useSpace(setting("space") === "chip" ? "chip" : "full");
