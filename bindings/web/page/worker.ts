// All of wug's work is done here, off the page's thread.

import { expose } from "comlink";
import { Wug } from "wug/core";
import { openDatabase, Shelf } from "./shelf.js";
import { type Query, Reader } from "./view.js";

const SPACES = { full: "../spaces/english.wug", chip: "../spaces/english-768k.wug" };

export type SpaceName = keyof typeof SPACES;
export type Service = typeof service;

type Act = "learn" | "teach" | "ruleOut" | "unteach" | "forget" | "forgetSentence";
export type Step = [act: Act, word: string, sentenceOrMeaning: string];

/** The lexicon is always in the full space, so no choice of space can lose any of it. */
let shelf: Shelf;
const readers = new Map<SpaceName, Reader>();
let last: { before: Uint8Array[]; stamp: number | undefined } | undefined;

const load = (name: SpaceName) =>
  Wug.open(SPACES[name], (loaded, total) => total && postMessage({ progress: loaded / total }));

async function change<T>(work: () => T): Promise<T> {
  const [before, value] = await shelf.change(() => [shelf.files, work()] as const);
  last = { before, stamp: shelf.stamp };
  return value;
}

const apply = (steps: Step[]) => steps.forEach(([act, word, text]) => shelf.wug[act](word, text));

const service = {
  /** Gives the newest word, if there is one. */
  async start() {
    const [wug, database] = await Promise.all([load("full"), openDatabase().catch(() => null)]);
    shelf = new Shelf(wug, database);
    readers.set("full", new Reader(wug, shelf));
    await shelf.refresh();
    return shelf.words.at(-1)?.word;
  },

  /** Takes in the files that release 2 kept in base 64, and says whether they are now stored. */
  async inherit(earlier: string) {
    const decode = (text: string) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
    await shelf.change(() => shelf.restore([...shelf.files, ...earlier.split(" ").map(decode)]));
    return shelf.database !== null;
  },

  async prepare(space: SpaceName) {
    readers.set(space, readers.get(space) ?? new Reader(await load(space), shelf));
  },

  async view(space: SpaceName, query: Query) {
    await shelf.refresh();
    return readers.get(space)!.view(query);
  },

  /** Keeps the sentence for each word that it has a card for. */
  keep: (space: SpaceName, query: Query) =>
    change(() => {
      const cards = readers.get(space)!.cards(query);
      const words = cards.map(({ learned }) => learned.word);
      apply(words.map((word) => ["learn", word, query.sentence]));
      return words;
    }),

  take: (steps: Step[]) => change(() => apply(steps)),

  clear: () => change(() => shelf.restore([])),

  undo: () =>
    change(() => {
      if (last === undefined || last.stamp !== shelf.stamp) {
        throw new Error("that cannot be undone, since another tab has changed your words");
      }
      shelf.restore(last.before);
    }),

  async open(file: Blob) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    return change(() => {
      const { left_behind } = shelf.wug.adopt(bytes);
      return { left: left_behind, had: shelf.words.length, has: shelf.wug.words().length };
    });
  },

  async save() {
    await shelf.refresh();
    return new Blob([shelf.wug.save()]);
  },
};

expose(service);
