// Gets the bytes of the WebAssembly module and of a space, and passes requests to the module.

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

/** Told how many bytes have come, and how many there are if the server said. */
export type Progress = (loaded: number, total: number | null) => void;

// Named through a constant, so that a bundler for browsers does not look for it.
const NODE_FILES = "node:fs/promises";

export async function load(url: URL | string, onProgress?: Progress) {
  if (String(url).startsWith("file:") && typeof document === "undefined") {
    const files = await import(/* @vite-ignore */ /* webpackIgnore: true */ NODE_FILES);
    return (await files.readFile(new URL(url))) as Uint8Array<ArrayBuffer>;
  }

  // Before version 8, Vite's dev server moves a package's code and leaves its files behind.
  const unmoved = String(url).replace("/.vite/deps/wug.wasm", "/wug/dist/lib/wug.wasm");
  const response = await fetch(unmoved);
  if (!response.ok || response.body === null) {
    throw new Error(`${url}: the server answered ${response.status}`);
  }
  // The length of a compressed reply says nothing of the bytes that it gives.
  const isPlain = !response.headers.has("Content-Encoding");
  const total = (isPlain && Number(response.headers.get("Content-Length"))) || null;
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      loaded += chunk.length;
      onProgress?.(loaded, total);
      next.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
}

interface Exports {
  memory: WebAssembly.Memory;
  wug_resize(length: number): number;
  wug_length(): number;
  wug_call(jsonLength: number): number;
}

/** Passes a request and any file to one instance of the module, as `../src/lib.rs` describes. */
export type Call = <T>(request: object, file?: Uint8Array) => [T, Uint8Array<ArrayBuffer>];

let compiled: WebAssembly.Module | undefined;

/** JSON would escape half of a surrogate pair, which is no text to Rust. */
function wholeText(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;
}

export async function start(): Promise<Call> {
  compiled ??= await WebAssembly.compile(await load(new URL("./wug.wasm", import.meta.url)));
  const native = (await WebAssembly.instantiate(compiled)).exports as unknown as Exports;
  // Any call may move the buffer, or grow the memory under it.
  const buffer = (length: number) => {
    const start = native.wug_resize(length) >>> 0;
    return new Uint8Array(native.memory.buffer, start, length);
  };

  return (request, file = new Uint8Array()) => {
    const json = new TextEncoder().encode(JSON.stringify(request, wholeText));
    const input = buffer(json.length + file.length);
    input.set(json);
    input.set(file, json.length);
    const length = native.wug_call(json.length);
    const output = buffer(native.wug_length());
    const { value, error } = JSON.parse(new TextDecoder().decode(output.subarray(0, length)));
    if (error) {
      throw new WugError(error.kind, error.message);
    }
    return [value, output.slice(length)];
  };
}
