// What the package returns. The keys are those of the command's JSON.

/** A known word that a new one may mean. */
export interface Guess {
  word: string;
  /** From 0 to 1. */
  probability: number;
}

/** A word, and its cosine with the one asked about. */
export interface Neighbour {
  word: string;
  similarity: number;
}

/** A known word of a sentence, and how much it counted. */
export interface ContextWord {
  word: string;
  weight: number;
  /** Its start and end in the sentence's text, in code points: index `[...text]`. */
  span: [number, number];
}

/** How one sentence was used. */
export interface Sentence {
  text: string;
  context: ContextWord[];
  unknown: string[];
}

/** A learned word. */
export interface Learned {
  word: string;
  method: string;
  /** Likeliest first. A word that was taught a meaning has that alone. */
  guesses: Guess[];
  vector: number[];
  /** The chance that the first guess is the word meant, or close to it. */
  confidence: number | null;
  sentences: Sentence[];
  /** What it was taught to mean. */
  meaning?: string;
  /** What it was taught not to mean. */
  ruled_out?: string[];
}

/** A word of the lexicon. Its sentences are those that were kept. */
export interface Shown extends Learned {
  /** How many sentences it was learned from. */
  count: number;
  /** Its other spellings, such as its plural. */
  forms: string[];
}

/** What came of listening. */
export interface Listened {
  /** The words that the space lacks, in the order in which they were said. */
  words: Learned[];
  /** Those that could not be learned, as when no known word was said with them. */
  unlearned: string[];
}

/** A line of the lexicon's list. */
export interface Entry {
  word: string;
  sentences: number;
  confidence: number | null;
  meaning: string | null;
  ruled_out: string[];
}

/** A label, and the chance that it is the right one. */
export interface Label {
  label: string;
  probability: number;
}

/** A word's label. */
export interface Picked {
  word: string;
  /** Null when unsure. */
  label: string | null;
  /** Likeliest first. */
  labels: Label[];
  /** What the word may mean, if it was learned or taught. */
  guesses: Guess[];
}

/** A value that a request gives. */
export interface Slot {
  slot: string;
  /** A thing's value, or a number in digits. Null for words that must be asked about. */
  value: string | null;
  /** The words of the request that say it. */
  text: string;
  /** Their start and end, in code points. */
  span: [number, number];
  /** If it has no value, those to offer, likeliest first. */
  likeliest?: string[];
}

/** One thing to be done. */
export interface Command {
  label: string;
  slots: Slot[];
}

/** Why a request has no label. */
export type Reason = "negated" | "question" | "statement" | "unexplained" | "unsure" | "several";

/** What a request asks for. */
export interface Matched {
  /** Null unless there is just one thing to be done. */
  label: string | null;
  /** Likeliest first. */
  labels: Label[];
  /** The words that neither the space nor the lexicon knows. */
  unknown: string[];
  /** The label's values. If the request is unexplained, those of its likeliest label. */
  slots: Slot[];
  reason: Reason | null;
  /** Each thing to be done, in order. */
  commands: Command[];
}

/** A word that a space cannot take. */
export type LeftBehind = { word: string; cause: string };

/** What could not be taken from a lexicon's file. */
export interface Adoption {
  left_behind: LeftBehind[];
  /** A lexicon's file of those words alone, which another space may take. */
  rest: Uint8Array<ArrayBuffer> | null;
}

/** A summary of a space. */
export interface Info {
  words: number;
  dimensions: number;
  bytes: number;
  fingerprint: string;
  /** How it was made, and whom to credit. */
  note: string;
}
