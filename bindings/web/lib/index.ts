// The package with its English spaces. A bundler gets `bundled.ts` in its place.

import { Wug as Core, type Progress, type Source } from "./core.js";

export * from "./core.js";

/** The English spaces that come with the package: the command's, and a chip's. */
export const SPACES: Readonly<Record<"full" | "chip", Source>> = {
  full: new URL("../spaces/english.wug", import.meta.url),
  chip: new URL("../spaces/english-768k.wug", import.meta.url),
};

/** A space, and a lexicon of the words that have been learned in it. A refusal throws `WugError`. */
export class Wug extends Core {
  /** Opens a `.wug` file, with an empty lexicon. Only outside a bundle is there a default. */
  static override open(space: Source = SPACES.full, onProgress?: Progress): Promise<Wug> {
    return super.open(space, onProgress);
  }
}
