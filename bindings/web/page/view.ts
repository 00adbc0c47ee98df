// Works out all that the page shows, from the lexicon and from what has been typed.

import type { Learned, Sentence, Wug } from "wug/core";
import type { Shelf } from "./shelf.js";

/** The most words that get a card, and the most that are listed. */
const CARDS = 6;
const LISTED = 24;

export type Field =
  "sentence" | "word" | "search" | "pick-labels" | "request" | "match-labels" | "match-things";

/** The text of each field, and the words to show while no sentence is being typed. */
export type Query = Record<Field, string> & { chosen: string[] };

export interface Card {
  /** The word, with the sentence that is being typed if there is one. */
  learned: Learned;
  draft: Sentence | null;
  /** The sentences that it has kept, or null if it is not in the lexicon. */
  kept: Sentence[] | null;
  /** Why the space in use cannot take it. */
  unusable?: string;
}

/** Whether `text` may hold `word` in some form. Only the runtime can tell whether it does. */
function mayHold(text: string, word: string): boolean {
  const stems = word.split(/[ _-]/).map((part) => part.slice(0, Math.max(3, part.length - 3)));
  return stems.every((stem) => text.includes(stem));
}

function attempt<T>(work: () => T): T | Error {
  try {
    return work();
  } catch (error) {
    return error as Error;
  }
}

/** Reads the one lexicon with a space: its own, or another that is given the words on show. */
export class Reader {
  private given = "";
  private unusable = new Map<string, string>();

  constructor(
    private readonly wug: Wug,
    private readonly shelf: Shelf,
  ) {}

  view(query: Query) {
    const cards = attempt(() => this.cards(query));
    const pick = ({ learned, draft }: Card) =>
      this.wug.pick(learned.word, draft?.text ?? [], query["pick-labels"]);
    const things = query["match-things"].trim();
    const match = () => this.wug.match(query.request, query["match-labels"], { things });

    const search = query.search.trim().normalize().toLowerCase();
    const { words, setAside, database } = this.shelf;
    const found = words.filter(({ word, meaning }) => `${word} ${meaning ?? ""}`.includes(search));
    // The last are listed: the newest, or the closest to the search.
    if (search !== "") {
      found.sort((a, b) => b.word.length - a.word.length);
    }
    const usable = cards instanceof Error ? [] : cards.filter(({ unusable }) => !unusable);
    return {
      cards,
      picks: attempt(() => usable.map(pick)),
      matched: query.request.trim() === "" ? null : attempt(match),
      list: { words: found.slice(-LISTED), found: found.length, all: words.length },
      setAside: setAside.map(({ cause }) => cause),
      isStored: database !== null,
    };
  }

  cards(query: Query): Card[] {
    this.follow(query);
    const show = (word: string) => this.wug.show(word) ?? this.shelf.wug.show(word);
    const isTyping = query.sentence.trim() !== "";
    const words = isTyping ? this.hear(query) : query.chosen.flatMap((word) => show(word) ?? []);
    return words.slice(0, CARDS).map((learned) => ({
      learned,
      draft: (isTyping && learned.sentences[0]) || null,
      kept: (isTyping ? show(learned.word) : learned)?.sentences ?? null,
      unusable: this.unusable.get(learned.word),
    }));
  }

  /** Learning thousands of words again would take seconds, so only those in use are moved. */
  private follow(query: Query): void {
    const { wug: own, words, stamp } = this.shelf;
    if (this.wug === own) {
      return;
    }
    const texts = [...Object.values(query), ...words.map(({ meaning }) => meaning)];
    const text = texts.join(" ").normalize().toLowerCase();
    const needed = words.map(({ word }) => word).filter((word) => mayHold(text, word));
    if (this.given !== `${stamp} ${needed}`) {
      this.wug.clear();
      const { left_behind } = this.wug.adopt(own.save(needed));
      this.unusable = new Map(left_behind.map(({ word, cause }) => [word, cause]));
      this.given = `${stamp} ${needed}`;
    }
  }

  /** The word that was named, or else the sentence's kept phrases and its other new words. */
  private hear({ sentence, word }: Query): Learned[] {
    if (word.trim() !== "") {
      return [this.wug.learn(word, sentence, { dryRun: true })];
    }
    const { words, unlearned } = this.wug.listen(sentence, { dryRun: true });
    if (words.length === 0) {
      const advice = "It knows all of these words. Make one up, or name one to be learned afresh.";
      throw new Error(unlearned.length > 0 ? `Say more about ${unlearned.join(", ")}.` : advice);
    }
    return words;
  }
}
