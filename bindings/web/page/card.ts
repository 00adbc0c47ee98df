// Shows one word: its guesses, its sentences, and the ways to correct it.

import type { Learned, Sentence } from "../lib/index.js";
import { barLine, button, element, percent } from "./dom.js";

const GUESSES = 5;

export interface Actions {
  teach(word: string, meaning: string): void;
  ruleOut(word: string, meaning: string): void;
  unteach(word: string, meaning: string): void;
  forget(word: string): void;
  forgetSentence(word: string, sentence: string): void;
}

export interface Card {
  /** The word with the sentence that is being typed, if there is one. */
  learned: Learned;
  draft: Sentence | null;
  /** The sentences that it has kept, or null if it is not in the lexicon. */
  kept: Sentence[] | null;
}

export function cardView({ learned, draft, kept }: Card, actions: Actions): HTMLElement {
  const { word, meaning } = learned;
  const title = meaning === undefined ? `${word} may mean` : `${word} means ${meaning}`;
  const sentences = (kept ?? []).map((sentence) => {
    const remove = () => actions.forgetSentence(word, sentence.text);
    return element(
      "li",
      {},
      weighed(sentence),
      button("Remove", `Remove ${sentence.text}`, remove),
    );
  });
  if (draft !== null && !kept?.some(({ text }) => text === draft.text.trim())) {
    sentences.unshift(
      element("li", {}, weighed(draft), element("span", { className: "quiet" }, "not kept yet")),
    );
  }

  const forget = button("Forget this word", `Forget this word, ${word}`, () =>
    actions.forget(word),
  );
  return element(
    "article",
    { ariaLabel: word },
    element("h3", { tabIndex: -1 }, title),
    ...(meaning === undefined ? guesses(learned, actions) : []),
    taught(learned, actions),
    teachForm(word, actions),
    sentences.length > 0 && element("h4", {}, "Its sentences, with the weight of each word"),
    element("ul", { className: "sentences" }, ...sentences),
    kept !== null && element("div", {}, forget),
  );
}

function guesses({ word, guesses, confidence }: Learned, actions: Actions): HTMLElement[] {
  const lines = guesses.slice(0, GUESSES).map(({ word: guess, probability }) => {
    const yes = button("Yes", `Yes, ${word} means ${guess}`, () => actions.teach(word, guess));
    const no = button("No", `No, ${word} does not mean ${guess}`, () =>
      actions.ruleOut(word, guess),
    );
    return barLine(guess, probability, yes, no);
  });
  const note =
    confidence === null
      ? "It has no guess until it has a sentence."
      : `Confidence that the first is right or close: ${percent(confidence)}`;
  return [
    element("ul", { className: "bars guesses" }, ...lines),
    element("p", { className: "quiet" }, note),
  ];
}

function taught({ word, meaning, ruled_out = [] }: Learned, actions: Actions): HTMLElement {
  const undo = (said: string, what: string) => {
    const text = `Undo “${said} ${what}”`;
    return element(
      "li",
      {},
      button(text, text, () => actions.unteach(word, what)),
    );
  };
  const lines = ruled_out.map((wrong) => undo("not", wrong));
  return element(
    "ul",
    { className: "chips" },
    meaning !== undefined && undo("means", meaning),
    ...lines,
  );
}

function teachForm(word: string, actions: Actions): HTMLElement {
  const input = element("input", {
    required: true,
    autocapitalize: "off",
    placeholder: "a word, or a few",
  });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    actions.teach(word, input.value);
  };
  return element(
    "form",
    { className: "row", autocomplete: "off", onsubmit },
    element("label", {}, `Say what ${word} means`, input),
    element("button", {}, "Teach"),
  );
}

function weighed({ text, context }: Sentence): HTMLElement {
  const characters = [...text];
  const heaviest = Math.max(1e-9, ...context.map(({ weight }) => weight));
  const line = element("p");
  let done = 0;
  for (const { span, weight } of context) {
    const word = element("span", { className: "weighed" }, characters.slice(...span).join(""));
    word.dataset.weight = weight.toFixed(2);
    word.style.setProperty("--weight", String(weight / heaviest));
    line.append(characters.slice(done, span[0]).join(""), word);
    done = span[1];
  }
  line.append(characters.slice(done).join(""));
  return line;
}
