// Makes elements. Text always goes in as text, never as markup.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** A small button. `name` is what a screen reader says, and starts with the `text` that is seen. */
export function button(text: string, onclick: () => void, name = text): HTMLButtonElement {
  return element("button", { type: "button", className: "small", ariaLabel: name, onclick }, text);
}

export function percent(share: number): string {
  return share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/** A line of a list of bars. */
export function barLine(name: string, share: number, ...buttons: Node[]): HTMLLIElement {
  const bar = element("span", { className: "bar" });
  bar.style.setProperty("--share", `${100 * share}%`);
  const shareText = element("span", { className: "share" }, percent(share));
  const nameText = element("span", { className: "name" }, name);
  return element("li", {}, nameText, bar, shareText, ...buttons);
}

/** The runtime's advice for the command, and what to say in its place. */
const PLAINER: [RegExp, string][] = [
  [
    /`wug learn` can learn it from a sentence/,
    "use other words, or keep a sentence about it first",
  ],
  [/`wug read` takes running text/, "give it one sentence at a time"],
  [/give --label-column and --example-column, or /, ""],
  [/the file has no labels/, "there are none"],
  [/, a tab and /, ", a comma and "],
];

/** Shows a message, or an error, or with `""` neither. */
export function tell(place: HTMLElement, message: unknown, ...buttons: Node[]): HTMLElement {
  const said = message instanceof Error ? message.message : String(message);
  const text = PLAINER.reduce((text, [advice, plainer]) => text.replace(advice, plainer), said);
  const line = element("span", {}, text.charAt(0).toUpperCase() + text.slice(1));
  const close = place.id === "notice" ? [button("Close", () => tell(place, ""))] : [];
  place.replaceChildren(...(text === "" ? [] : [line, ...buttons, ...close]));
  place.classList.toggle("fault", typeof message !== "string");
  return place;
}
