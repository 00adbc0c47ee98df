// Builds the package and the page into dist/, which any static server can serve.

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const web = fileURLToPath(new URL("..", import.meta.url));
const root = join(web, "../..");
const tool = (path) => [process.execPath, join(web, "node_modules", path)];

function run(command, ...words) {
  try {
    execFileSync(command, words, { cwd: root, stdio: ["ignore", 2, 2] });
  } catch (error) {
    const hint = command === "cargo" ? `: it needs Rust and \`rustup target add ${TARGET}\`` : "";
    console.error(`${command} failed (${error.code ?? error.status})${hint}`);
    process.exit(1);
  }
}

const settings = [
  `target.${TARGET}.rustflags=["-Ctarget-feature=+simd128"]`,
  'profile.release.strip="symbols"',
  // wug multiplies only in f32, and optimising these would be much of the build.
  ...["c32", "c64", "f64"].map((kind) => `profile.release.package.gemm-${kind}.opt-level=0`),
];
const flags = ["--locked", "--release", "--package=wug-web", `--target=${TARGET}`];
run("cargo", "build", ...flags, ...settings.map((setting) => `--config=${setting}`));

rmSync(join(web, "dist"), { recursive: true, force: true });
run(...tool("typescript/bin/tsc"), "--project", web);
run(...tool("typescript/bin/tsc"), "--project", join(web, "page"));

const targets = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
const copies = {
  "lib/wug.wasm": join(targets, TARGET, "release/wug_web.wasm"),
  "spaces/english.wug": "host/spaces/english.wug",
  "spaces/english-768k.wug": "firmware/spaces/english-768k.wug",
  "spaces/CREDIT.md": "host/spaces/README.md",
  "LICENSE-MIT": "LICENSE-MIT",
  "LICENSE-APACHE": "LICENSE-APACHE",
};
for (const [name, source] of Object.entries(copies)) {
  const copy = join(web, "dist", name);
  cpSync(resolve(root, source), copy);
  if (name.endsWith(".wug")) {
    writeFileSync(`${copy}.js`, `export default "${readFileSync(copy, "base64")}";\n`);
  }
}

const page = [join(web, "page"), "--base=./", "--outDir=../dist", "--no-emptyOutDir"];
run(...tool("vite/bin/vite.js"), "build", ...page, "--logLevel=warn");
