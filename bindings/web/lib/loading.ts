// Gets the bytes of the module and of a space.

/** Told how many bytes have come, and how many there are if the server said. */
export type Progress = (loaded: number, total: number | null) => void;

// Named through a constant, so that a bundler for browsers does not look for it.
const NODE_FILES = "node:fs/promises";

/** Before version 8, Vite's dev server moves a package's code and leaves its files behind. */
function unmoved(url: string): string {
  const fixed = url.replace("/.vite/deps/wug.wasm", "/wug/dist/lib/wug.wasm");
  return fixed.replace("/.vite/spaces/", "/wug/dist/spaces/");
}

export async function load(
  url: URL | string,
  onProgress?: Progress,
): Promise<Uint8Array<ArrayBuffer>> {
  if (String(url).startsWith("file:") && typeof document === "undefined") {
    const files = await import(/* @vite-ignore */ /* webpackIgnore: true */ NODE_FILES);
    return files.readFile(new URL(url));
  }

  const response = await fetch(unmoved(String(url)));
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
