// Learn what a new word means from as little as one sentence. This entry brings no space.

import { type Call, load, type Progress, start, WugError } from "./native.js";
import type * as results from "./results.js";

export { type ErrorKind, type Progress, WugError } from "./native.js";
export type * from "./results.js";

/** A space: its address, its bytes, or a function that gets them. */
export type Source = URL | string | Uint8Array | (() => Promise<Uint8Array>);

export type Texts = string | readonly string[];

/** `label,example` lines as in a labels file, or each label's examples. */
export type Labels = string | Readonly<Record<string, readonly string[]>>;

export interface LearnOptions {
  /** Answers as usual, and stores nothing. */
  dryRun?: boolean;
}

export interface LabelOptions {
  /** The probability under which no label is given. */
  threshold?: number;
}

export interface MatchOptions extends LabelOptions {
  /** The values of the slots. A label is `slot:value`, and its examples are its wordings. */
  things?: Labels;
}

const list = (texts: Texts) => (typeof texts === "string" ? [texts] : texts);

function examples(labels: Labels): string | string[][] {
  if (typeof labels === "string") {
    return labels;
  }
  return Object.entries(labels).flatMap(([label, texts]) => {
    if (texts.length === 0) {
      throw new WugError("bad-argument", `the label "${label}" has no example`);
    }
    return list(texts).map((text) => [label, text]);
  });
}

/** A space, and a lexicon of the words that have been learned in it. A refusal throws `WugError`. */
export class Wug {
  protected constructor(
    private readonly call: Call,
    /** Describes the space. */
    readonly info: results.Info,
  ) {}

  /** Opens a `.wug` file, with an empty lexicon. */
  static async open(space: Source, onProgress?: Progress): Promise<Wug> {
    if (space === undefined) {
      throw new WugError("bad-argument", "name a space, such as SPACES.full");
    }
    const given = typeof space === "function" ? space() : space;
    const isAddress = given instanceof URL || typeof given === "string";
    const [call, bytes] = await Promise.all([start(), isAddress ? load(given, onProgress) : given]);
    return new this(call, call<results.Info>({ do: "open" }, bytes)[0]);
  }

  /** Learns or refines `word` from sentences that each hold it, or `___` in its place. */
  learn(word: string, sentences: Texts, { dryRun = false }: LearnOptions = {}): results.Learned {
    return this.ask({ do: "learn", word, sentences: list(sentences), dry_run: dryRun });
  }

  /** Finds the words that the space lacks, and learns or refines each. */
  listen(utterances: Texts, { dryRun = false }: LearnOptions = {}): results.Listened {
    return this.ask({ do: "listen", utterances: list(utterances), dry_run: dryRun });
  }

  /** Says what `word` means: a known or learned word, or a few. It outlasts later sentences. */
  teach(word: string, meaning: string): results.Shown {
    return this.ask({ do: "show", word: this.ask({ do: "teach", word, meaning }) });
  }

  /** Says what `word` does not mean, and gives the guesses that are left. */
  ruleOut(word: string, meaning: string): results.Shown {
    return this.ask({ do: "show", word: this.ask({ do: "rule_out", word, meaning }) });
  }

  /** Takes back what was said of one meaning, or else all. Says whether there was any. */
  unteach(word: string, meaning?: string): boolean {
    return this.ask({ do: "unteach", word, meaning });
  }

  /** The label of `word`, from the lexicon and any `sentences`, which are not stored. */
  pick(word: string, sentences: Texts, labels: Labels, options: LabelOptions = {}): results.Picked {
    const request = { do: "pick", word, sentences: list(sentences), labels: examples(labels) };
    return this.ask({ ...options, ...request });
  }

  /** What a whole request asks for. It uses the lexicon's words, and stores nothing. */
  match(sentence: string, labels: Labels, options: MatchOptions = {}): results.Matched {
    const things = options.things ? examples(options.things) : null;
    return this.ask({ ...options, do: "match", sentence, labels: examples(labels), things });
  }

  /** The lexicon's words, in the order in which they came. */
  words(): results.Entry[] {
    return this.ask({ do: "words" });
  }

  /** A word of the lexicon, with its guesses and its sentences. */
  show(word: string): results.Shown | null {
    return this.ask({ do: "show", word });
  }

  /** The nearest words to one of the space or the lexicon. */
  near(word: string, count = 10): results.Neighbour[] {
    return this.ask({ do: "near", word, count });
  }

  /** Removes a word, and says whether it was there. */
  forget(word: string): boolean {
    return this.ask({ do: "forget", word });
  }

  /** Takes one of a word's sentences back, and says whether it had it. */
  forgetSentence(word: string, sentence: string): boolean {
    return this.ask({ do: "forget_sentence", word, sentence });
  }

  /** Starts again with an empty lexicon, into which any file merges whole. */
  clear(): void {
    this.ask({ do: "clear" });
  }

  /** The lexicon, or only some of its `words`, as a file that the command's `--lexicon` opens. */
  save(words?: readonly string[]): Uint8Array<ArrayBuffer> {
    return this.call({ do: "save", words })[1];
  }

  /** Merges in a lexicon's file. Words of another space are learned again from their sentences. */
  adopt(lexicon: Uint8Array): results.Adoption {
    const [left_behind, rest] = this.call<results.LeftBehind[]>({ do: "adopt" }, lexicon);
    return { left_behind, rest: left_behind.length > 0 ? rest : null };
  }

  private ask<T>(request: object): T {
    return this.call<T>(request)[0];
  }
}
