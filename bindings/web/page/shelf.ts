// Keeps the person's words and settings in the browser's storage.

import type { Wug } from "../lib/index.js";

const PREFIX = "wug.";
export const WORDS_KEY = `${PREFIX}words`;

export function setting(name: string): string | null {
  try {
    return localStorage.getItem(PREFIX + name);
  } catch {
    return null;
  }
}

/** Where storage is off or full, a setting lasts until the page is closed. */
export function keepSetting(name: string, value: string): void {
  try {
    localStorage.setItem(PREFIX + name, value);
  } catch {}
}

const encode = (bytes: Uint8Array) =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const decode = (text: string) =>
  Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/** The words of one `Wug`, with those that its space cannot take set aside for one that can. */
export class Shelf {
  /** Why each word is set aside. */
  readonly setAside: string[] = [];
  /** Lexicon files in base 64. */
  private readonly rest: string[] = [];

  constructor(readonly wug: Wug) {}

  /** Takes in what `files` gave, or by default what is stored. */
  restore(files = setting("words") ?? ""): void {
    this.wug.clear();
    this.setAside.length = 0;
    this.rest.length = 0;
    for (const file of files.split(" ").filter(Boolean)) {
      try {
        this.add(decode(file));
      } catch (error) {
        this.rest.push(file);
        this.setAside.push(`some stored words (${(error as Error).message})`);
      }
    }
  }

  add(file: Uint8Array): void {
    const { left_behind, rest } = this.wug.adopt(file);
    if (rest !== null && !this.rest.includes(encode(rest))) {
      this.rest.push(encode(rest));
      this.setAside.push(...left_behind.map(({ word, cause }) => `${word} (${cause})`));
    }
  }

  files(): string {
    return [encode(this.wug.save()), ...this.rest].join(" ");
  }

  store(): void {
    try {
      localStorage.setItem(WORDS_KEY, this.files());
    } catch {
      throw new Error("this browser would not store your words, so save them as a file");
    }
  }
}
