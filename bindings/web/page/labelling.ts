// The panels that pick a word's label and match a request's.

import type { Command, Label, Matched, Picked, Reason, Slot } from "wug/core";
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

const quiet = (text: string) => element("p", { className: "quiet" }, text);

function answer(verdict: string, labels: Label[]): HTMLElement[] {
  const lines = labels
    .slice(0, LABELS)
    .map(({ label, probability }) => barLine(label, probability));
  return [
    element("p", {}, element("strong", {}, verdict)),
    element("ul", { className: "bars" }, ...lines),
  ];
}

function fill<T>(id: string, value: T | Error, draw: (value: T) => HTMLElement[]): void {
  byId(id).replaceChildren(...(value instanceof Error ? [tell(element("p"), value)] : draw(value)));
}

export function showPicks(picks: Picked[] | Error): void {
  const draw = ({ word, label, labels }: Picked) =>
    answer(`${word}: ${label ?? "not sure"}`, labels);
  fill("picked", picks, (picks) =>
    picks.length > 0 ? picks.flatMap(draw) : [quiet("Say or choose a word first.")],
  );
}

const written = ({ label, slots }: Command) =>
  [label, ...slots.map(({ slot, value }) => `${slot}=${value ?? "?"}`)].join(" ");

const question = ({ slot, text, likeliest = [] }: Slot) =>
  `Which ${slot} is "${text}"? Perhaps: ${likeliest.join(", ")}`;

export function showMatch(matched: Matched | Error | null): void {
  fill("matched", matched, (matched) => {
    if (matched === null) {
      return [];
    }
    const { labels, unknown, slots, reason, commands } = matched;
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
