// The words on show, and what a person does to them.

import type { Learned } from "../lib/index.js";
import { type Actions, type Card, cardView } from "./card.js";
import { byId, element, tell } from "./dom.js";
import { showMatch, showPicks } from "./labelling.js";
import type { Shelf } from "./shelf.js";

/** The most words of one sentence that get a card. */
const CARDS = 4;

const sentence = byId<HTMLInputElement>("sentence");
const named = byId<HTMLInputElement>("word");
const message = byId("say-message");

export class Workbench {
  /** The words to show while no sentence is being typed. */
  private chosen: string[] = [];
  private cards: Card[] = [];

  constructor(public shelf: Shelf) {}

  showAll(): void {
    this.showCards();
    this.showWords();
    showMatch(this.shelf.wug);
  }

  showCards(): void {
    tell(message, "");
    try {
      this.cards = sentence.value.trim() === "" ? this.chosenCards() : this.draftCards();
    } catch (error) {
      this.cards = [];
      tell(message, error);
    }
    byId("cards").replaceChildren(...this.cards.map((card) => cardView(card, this.actions)));
    this.showPicks();
  }

  showPicks(): void {
    showPicks(this.shelf.wug, this.cards);
  }

  keepSentence(): void {
    this.change(() => this.keep());
  }

  /** Changes the lexicon, stores it, and shows the result. A refusal leaves the page as it is. */
  private change(work: () => void): boolean {
    try {
      work();
    } catch (error) {
      tell(message, error);
      return false;
    }
    this.showAll();
    this.store();
    return true;
  }

  store(): void {
    try {
      this.shelf.store();
    } catch (error) {
      tell(byId("notice"), error);
    }
  }

  /** A change from a word's card, which is drawn again and so must be given the focus again. */
  private correct(word: string, work: () => void): void {
    if (this.change(work)) {
      const card = [...byId("cards").children].find((card) => card.ariaLabel === word);
      (card?.querySelector("h3") ?? sentence).focus();
    }
  }

  private readonly actions: Actions = {
    teach: (word, meaning) => this.answer(word, () => this.shelf.wug.teach(word, meaning)),
    ruleOut: (word, meaning) => this.answer(word, () => this.shelf.wug.ruleOut(word, meaning)),
    unteach: (word, meaning) => this.correct(word, () => this.shelf.wug.unteach(word, meaning)),
    forget: (word) => this.correct(word, () => this.shelf.wug.forget(word)),
    forgetSentence: (word, text) =>
      this.correct(word, () => this.shelf.wug.forgetSentence(word, text)),
  };

  /** An answer to a guess also keeps the sentence that the guess came from. */
  private answer(word: string, say: () => void): void {
    this.correct(word, () => {
      say();
      if (sentence.value.trim() !== "") {
        this.keep();
      }
    });
  }

  private keep(): void {
    const words = this.hear(false);
    if (words.length > 0) {
      this.chosen = words.map(({ word }) => word);
      sentence.value = "";
      named.value = "";
    }
  }

  private hear(dryRun: boolean): Learned[] {
    const { wug } = this.shelf;
    if (named.value.trim() !== "") {
      return [wug.learn(named.value, sentence.value, { dryRun })];
    }
    const { words, unlearned } = wug.listen(sentence.value, { dryRun });
    if (words.length === 0) {
      const advice = "It knows all of these words. Make one up, or name one to be learned afresh.";
      tell(message, unlearned.length > 0 ? `Say more about ${unlearned.join(", ")}.` : advice);
    }
    return words;
  }

  private draftCards(): Card[] {
    return this.hear(true)
      .slice(0, CARDS)
      .map((learned) => ({
        learned,
        draft: learned.sentences[0] ?? null,
        kept: this.shelf.wug.show(learned.word)?.sentences ?? null,
      }));
  }

  private chosenCards(): Card[] {
    const shown = this.chosen.slice(0, CARDS).flatMap((word) => this.shelf.wug.show(word) ?? []);
    return shown.map((learned) => ({ learned, draft: null, kept: learned.sentences }));
  }

  private showWords(): void {
    const words = this.shelf.wug.words().map(({ word, meaning }) => {
      const onclick = () => this.choose(word);
      const text = meaning === null ? word : `${word} = ${meaning}`;
      return element(
        "li",
        {},
        element("button", { type: "button", className: "small", onclick }, text),
      );
    });
    byId("words").replaceChildren(...words);
    byId("no-words").hidden = words.length > 0;
    const { setAside } = this.shelf;
    byId("aside").textContent =
      setAside.length > 0 ? `Set aside for another space: ${setAside.join("; ")}` : "";
  }

  choose(word: string, focus = true): void {
    this.chosen = [word];
    sentence.value = "";
    named.value = "";
    this.showCards();
    if (focus) {
      byId("cards").querySelector("h3")?.focus();
    }
  }
}
