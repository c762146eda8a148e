// build_package.js FOLDER: completes the npm package round the module that Emscripten put there.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = process.argv[2];
/** @param {string} path From the repository's root. */
const source = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
execFileSync(process.execPath, [tsc, "-p", source("wasm"), "--outDir", folder], {
  stdio: "inherit",
});
copyFileSync(source("LICENSE"), join(folder, "LICENSE"));
copyFileSync(source("docs/javascript.md"), join(folder, "README.md"));

const config = readFileSync(source("include/fauxscope/core/config.hpp"), "utf8");
const version = /version = "(.+)"/.exec(config)?.[1];
const manifest = JSON.parse(readFileSync(source("wasm/package.json"), "utf8"));
writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version }, null, 2));
