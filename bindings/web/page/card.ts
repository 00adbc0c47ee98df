// Shows one word: its guesses, its sentences, and the ways to correct it.

import type { Sentence } from "wug/core";
import { barLine, button, element, percent, quiet } from "./dom.js";
import type { Card } from "./view.js";
import type { Step } from "./worker.js";

const GUESSES = 5;

/** Takes some steps for `word`. A refusal goes in `faults`, and `done` is said with an undo. */
type Correct = (word: string, steps: Step[], faults: HTMLElement, done?: string) => void;

export function cardView({ learned, draft, kept, unusable }: Card, correct: Correct): HTMLElement {
  const { word, meaning, confidence, ruled_out = [] } = learned;
  const faults = element("p", { className: "message", role: "alert" });
  const act = (steps: Step[], done?: string) => () => correct(word, steps, faults, done);
  // An answer also keeps the sentence that the guesses came from, for this word alone.
  const keep: Step[] = draft === null ? [] : [["learn", word, draft.text]];

  const guesses = learned.guesses.slice(0, GUESSES).map(({ word: guess, probability }) => {
    const yes = act([...keep, ["teach", word, guess]]);
    const no = act([...keep, ["ruleOut", word, guess]]);
    return barLine(
      guess,
      probability,
      button("Yes", `Yes, ${word} means ${guess}`, yes),
      button("No", `No, ${word} does not mean ${guess}`, no),
    );
  });
  const isGuessing = meaning === undefined && unusable === undefined;
  const sureness =
    confidence === null
      ? "It has no guess until it has a sentence."
      : `Confidence that the first is right or close: ${percent(confidence)}`;

  const undo = (said: string, what: string) => {
    const text = `Undo “${said} ${what}”`;
    return element("li", {}, button(text, text, act([["unteach", word, what]])));
  };
  const undos = ruled_out.map((wrong) => undo("not", wrong));

  const sentences = (kept ?? []).map((sentence) => {
    const remove = act([["forgetSentence", word, sentence.text]], "Removed the sentence.");
    const name = `Remove ${sentence.text}`;
    return element("li", {}, weighed(sentence), button("Remove", name, remove));
  });
  if (draft !== null && !kept?.some(({ text }) => text === draft.text.trim())) {
    const name = `Keep for ${word}`;
    sentences.unshift(element("li", {}, weighed(draft), button("Keep", name, act(keep))));
  }
  const forget = act([["forget", word, ""]], `Forgot ${word}.`);

  const title = meaning === undefined ? `${word} may mean` : `${word} means ${meaning}`;
  return element(
    "article",
    { ariaLabel: word },
    element("h3", { tabIndex: -1 }, title),
    unusable !== undefined && quiet(`It is kept, but a chip cannot use it: ${unusable}.`),
    isGuessing && element("ul", { className: "bars guesses" }, ...guesses),
    isGuessing && quiet(sureness),
    element("ul", { className: "chips" }, meaning !== undefined && undo("means", meaning), ...undos),
    teachForm(word, (typed) => act([...keep, ...lesson(word, typed)])()),
    faults,
    sentences.length > 0 && element("h4", {}, "Its sentences, with the weight of each word"),
    element("ul", { className: "sentences" }, ...sentences),
    kept !== null && element("div", {}, button("Forget this word", `Forget this word, ${word}`, forget)),
  );
}

/** "not a lamp" rules out lamp, and "a heater, not a lamp" also teaches heater. */
function lesson(word: string, typed: string): Step[] {
  const pieces = typed.trim().split(/(?:^no,?\s+not|^no|(?:^|\s)(?:not|nor|isn['’]?t))\s+/i);
  if (pieces.length === 1) {
    return [["teach", word, typed]];
  }
  const filler = /^(?:it(?:['’]?s|\s+is)?(?:\s+|$))?(?:(?:an?|the)\s+)?|[\s,.;]+(?:and|but)?$/gi;
  const bare = (text: string) => text.trim().replace(filler, "");
  const [meant = "", ...denied] = pieces;
  const [wrong = "", instead = meant] = denied.join(" or ").split(/[,;]?\s+(?:but|it['’]?s)\s+/i);
  const steps = wrong.split(/\s+or\s+/i).map((one): Step => ["ruleOut", word, bare(one)]);
  return bare(instead) === "" ? steps : [...steps, ["teach", word, bare(instead)]];
}

function teachForm(word: string, teach: (typed: string) => void): HTMLElement {
  const placeholder = "heater, or: not a lamp";
  const input = element("input", { required: true, autocapitalize: "off", placeholder });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    teach(input.value);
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
