// Shows one word: its guesses, its sentences, and the ways to correct it.

import type { Sentence } from "wug/core";
import { barLine, button, byId, element, percent } from "./dom.js";
import type { Card } from "./view.js";
import type { Step } from "./worker.js";

const GUESSES = 5;

/** Takes some steps for `word`. A refusal goes in `faults`, and `done` is said with an undo. */
type Correct = (word: string, steps: Step[], faults: HTMLElement, done?: string) => void;

/** Fills in the page's template. A part that is given nothing is hidden. */
export function cardView({ learned, draft, kept, unusable }: Card, correct: Correct): HTMLElement {
  const { word, meaning, confidence, ruled_out = [] } = learned;
  const card = byId<HTMLTemplateElement>("card").content.children[0]!.cloneNode(
    true,
  ) as HTMLElement;
  const part = (selector: string) => card.querySelector<HTMLInputElement>(selector)!;
  const act = (steps: Step[], done?: string) => () => correct(word, steps, part(".message"), done);
  // An answer also keeps the sentence that the guesses came from, for this word alone.
  const keep: Step[] = draft === null ? [] : [["learn", word, draft.text]];

  card.ariaLabel = word;
  part("h3").append(meaning === undefined ? `${word} may mean` : `${word} means ${meaning}`);
  if (unusable !== undefined) {
    part(".quiet").append(`It is kept, but a chip cannot use it: ${unusable}.`);
  } else if (confidence === null) {
    part(".quiet").append("It has no guess until it has a sentence.");
  } else if (meaning === undefined) {
    part(".quiet").append(`Confidence that the first is right or close: ${percent(confidence)}`);
    for (const { word: guess, probability } of learned.guesses.slice(0, GUESSES)) {
      const answer = (said: Step[0]) => act([...keep, [said, word, guess]]);
      const yes = button("Yes", answer("teach"), `Yes, ${word} means ${guess}`);
      const no = button("No", answer("ruleOut"), `No, ${word} does not mean ${guess}`);
      part(".guesses").append(barLine(guess, probability, yes, no));
    }
  }

  for (const said of meaning === undefined ? ruled_out : [meaning, ...ruled_out]) {
    const text = `Undo “${said === meaning ? "means" : "not"} ${said}”`;
    part(".chips").append(element("li", {}, button(text, act([["unteach", word, said]]))));
  }
  part("label").prepend(`Say what ${word} means`);
  part("form").onsubmit = (event) => {
    event.preventDefault();
    act([...keep, ["teach", word, part("input").value]])();
  };

  const list = (sentence: Sentence, action: Node) =>
    part(".sentences").append(element("li", {}, weighed(sentence), action));
  if (draft !== null && !kept?.some(({ text }) => text === draft.text.trim())) {
    list(draft, button("Keep", act(keep), `Keep for ${word}`));
  }
  for (const sentence of kept ?? []) {
    const remove = act([["forgetSentence", word, sentence.text]], "Removed the sentence.");
    list(sentence, button("Remove", remove, `Remove ${sentence.text}`));
  }
  const forget = act([["forget", word, ""]], `Forgot ${word}.`);
  part("div").append(kept ? button("Forget this word", forget, `Forget this word, ${word}`) : "");
  return card;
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
