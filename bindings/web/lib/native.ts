// Passes requests to one instance of the WebAssembly module, as `../src/lib.rs` describes.

import { load } from "./loading.js";

export type ErrorKind =
  "unknown-word" | "no-slot" | "no-context" | "over-limit" | "bad-argument" | "other";

/** A refusal. The lexicon is as it was before the call. */
export class WugError extends Error {
  override name = "WugError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}

interface Exports {
  memory: WebAssembly.Memory;
  wug_resize(length: number): number;
  wug_length(): number;
  wug_call(jsonLength: number): number;
}

export interface Reply<T> {
  value: T;
  file: Uint8Array<ArrayBuffer>;
}

let compiled: WebAssembly.Module | undefined;

/** JSON would escape half of a surrogate pair, which is no text to Rust. */
function wholeText(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;
}

export class Native {
  private constructor(private readonly exports: Exports) {}

  static async start(): Promise<Native> {
    compiled ??= await WebAssembly.compile(await load(new URL("./wug.wasm", import.meta.url)));
    const instance = await WebAssembly.instantiate(compiled);
    return new Native(instance.exports as unknown as Exports);
  }

  call<T>(request: object, file: Uint8Array = new Uint8Array()): Reply<T> {
    const json = new TextEncoder().encode(JSON.stringify(request, wholeText));
    const input = this.buffer(json.length + file.length);
    input.set(json);
    input.set(file, json.length);

    const length = this.exports.wug_call(json.length);
    const output = this.buffer(this.exports.wug_length());
    const { value, error } = JSON.parse(new TextDecoder().decode(output.subarray(0, length)));
    if (error) {
      throw new WugError(error.kind, error.message);
    }
    return { value, file: output.slice(length) };
  }

  /** Any call may move the buffer, or grow the memory under it. */
  private buffer(length: number): Uint8Array<ArrayBuffer> {
    const start = this.exports.wug_resize(length) >>> 0;
    return new Uint8Array(this.exports.memory.buffer, start, length);
  }
}
