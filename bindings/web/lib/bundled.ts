// The package as a bundler gets it. Vite copies every file that a module names, used or not, but
// drops unused code. So here the spaces are code.

export * from "./core.js";
export * as SPACES from "./packed.js";
