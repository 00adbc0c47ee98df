// The package with its English spaces. A bundler copies both of them: `wug/core` has neither.

import { Wug as Core, type Progress, type Source } from "./core.js";

export * from "./core.js";

/** The English spaces that come with the package: the command's, and a chip's. */
export const SPACES = {
  full: new URL("../spaces/english.wug", import.meta.url),
  chip: new URL("../spaces/english-768k.wug", import.meta.url),
} as const;

/** A space, and a lexicon of the words that have been learned in it. A refusal throws `WugError`. */
export class Wug extends Core {
  /** Opens a `.wug` file, by default the full English space, with an empty lexicon. */
  static override open(space: Source = SPACES.full, onProgress?: Progress): Promise<Wug> {
    return super.open(space, onProgress);
  }
}
