// The English spaces in base 64, from modules that the build writes.

function unpack(module: { default: string }): Uint8Array {
  const text = atob(module.default);
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

// @ts-expect-error: it has no types
export const full = () => import("../spaces/english.wug.js").then(unpack);
// @ts-expect-error: it has no types
export const chip = () => import("../spaces/english-768k.wug.js").then(unpack);
