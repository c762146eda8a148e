// build_page.js IMGUI_LICENCE, run in the Emscripten build's folder.
// Writes site/, for any static host, and in it
// fauxscope.html, which is all of the site in one file.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

/** @param {string} name */
const source = (name) => fileURLToPath(new URL(`../page/${name}`, import.meta.url));
const built = { "fauxscope/channel": "npm/channel.js", "./explorer.js": "explorer.js" };
const licences = [
  "npm/LICENSE",
  "npm/NOTICES.txt",
  process.argv[2],
  source("../../node_modules/@expo-google-fonts/inter/LICENSE_FONT"),
  source("../../node_modules/lucide-static/LICENSE"),
];
const modules = { fauxscope: "npm/fauxscope.wasm", explorer: "explorer.wasm" };

/**
 * Classic scripts, because a page on disk may not load modules.
 * @param {string} name
 * @param {Record<string, string>} define
 */
async function bundle(name, define = {}) {
  const { outputFiles } = await build({
    entryPoints: [source(name)],
    bundle: true,
    minify: true,
    write: false,
    target: "es2022",
    // The modules arrive compiled, so their own addresses play no part.
    define: { ...define, "import.meta.url": '"file:///"' },
    plugins: [
      {
        name: "built files",
        setup(hooks) {
          for (const [wanted, file] of Object.entries(built))
            hooks.onResolve({ filter: new RegExp(`^${wanted}$`) }, () => ({ path: resolve(file) }));
        },
      },
    ],
  });
  return outputFiles[0].text;
}

/**
 * @param {(id: string, file: string) => string} link The attributes of a module's link.
 * @param {string} script
 */
function page(link, script) {
  const links = Object.entries(modules).map(
    ([id, file]) => `<link id="${id}" ${link(id, file)} />`,
  );
  const notices = licences.map((file) => readFileSync(file, "utf8").replaceAll("<", "&lt;"));
  const program = [
    ...links,
    `<script>${script}</script>`,
    `<template id="licences">${notices.join("\n\n")}</template>`,
  ].join("\n");
  return readFileSync(source("index.html"), "utf8").replace("<!-- program -->", () => program);
}

const script = await bundle("main.ts", {
  WORKER_SOURCE: JSON.stringify(await bundle("worker.ts")),
});
mkdirSync("site", { recursive: true });
for (const [id, file] of Object.entries(modules)) copyFileSync(file, `site/${id}.wasm`);
writeFileSync(
  "site/fauxscope.html",
  page((_, file) => `href="data:application/wasm;base64,${readFileSync(file, "base64")}"`, script),
);
writeFileSync(
  "site/index.html",
  page((id) => `rel="preload" as="fetch" crossorigin href="${id}.wasm"`, script),
);
