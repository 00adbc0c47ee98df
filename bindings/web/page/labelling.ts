// The panels that pick a word's label and match a request's.

import type { Command, Label, Reason, Slot, Wug } from "../lib/index.js";
import type { Card } from "./card.js";
import { barLine, byId, element, tell } from "./dom.js";

const LABELS = 4;

const WHY: Record<Reason, string> = {
  negated: "It is negated.",
  question: "It is a question.",
  statement: "It is a statement.",
  unexplained: "Part of it is unexplained.",
  unsure: "No label is likely enough.",
  several: "It holds several commands.",
};

function answer(verdict: string, labels: Label[]): HTMLElement[] {
  const lines = labels
    .slice(0, LABELS)
    .map(({ label, probability }) => barLine(label, probability));
  return [
    element("p", {}, element("strong", {}, verdict)),
    element("ul", { className: "bars" }, ...lines),
  ];
}

function fill(place: HTMLElement, make: () => HTMLElement[]): void {
  try {
    place.replaceChildren(...make());
  } catch (error) {
    const message = element("p");
    tell(message, error);
    place.replaceChildren(message);
  }
}

const quiet = (text: string) => element("p", { className: "quiet" }, text);

export function showPicks(wug: Wug, cards: Card[]): void {
  const labels = byId<HTMLTextAreaElement>("pick-labels").value;
  const pick = ({ learned: { word }, draft }: Card) => {
    const picked = wug.pick(word, draft?.text ?? [], labels);
    return answer(`${word}: ${picked.label ?? "not sure"}`, picked.labels);
  };
  fill(byId("picked"), () =>
    cards.length > 0 ? cards.flatMap(pick) : [quiet("Say or choose a word first.")],
  );
}

const written = ({ label, slots }: Command) =>
  [label, ...slots.map(({ slot, value }) => `${slot}=${value ?? "?"}`)].join(" ");

const question = ({ slot, text, likeliest = [] }: Slot) =>
  `Which ${slot} is "${text}"? Perhaps: ${likeliest.join(", ")}`;

export function showMatch(wug: Wug): void {
  const request = byId<HTMLInputElement>("request").value;
  fill(byId("matched"), () => {
    if (request.trim() === "") {
      return [];
    }
    const { labels, unknown, slots, reason, commands } = wug.match(
      request,
      byId<HTMLTextAreaElement>("match-labels").value,
      { things: byId<HTMLTextAreaElement>("match-things").value.trim() },
    );
    const all = commands.length > 0 ? commands.flatMap((command) => command.slots) : slots;
    const notes = [
      ...(reason === null ? [] : [WHY[reason]]),
      ...all.filter(({ value }) => value === null).map(question),
      ...(unknown.length > 0 ? [`It does not know: ${unknown.join(", ")}`] : []),
    ];
    const verdict = commands.map(written).join(", then ") || "Nothing fits";
    return [...answer(verdict, reason === "several" ? [] : labels), ...notes.map(quiet)];
  });
}
