// What the tests of the npm package and of the page share.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { unzipSync } from "fflate";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const program = join(root, "build/release/fauxscope");

export const site = join(root, "build/web/site");

/** What a visitor downloads from a host that uses gzip. */
export function downloadBytes() {
  const files = readdirSync(site).filter((name) => name !== "fauxscope.html");
  return files.reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length, 0);
}

/** A folder that is removed when the test ends. */
export function scratchFolder(test) {
  const folder = mkdtempSync(join(tmpdir(), "fauxscope-test-"));
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The bytes of each file below `folder`, by name. */
export function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path)]));
}

/** The files that the native program writes for `fauxscope simulate ARGUMENTS`. */
export function simulateNatively(test, ...args) {
  const out = scratchFolder(test);
  execFileSync(program, ["simulate", ...args, "--out", out], { stdio: "pipe" });
  return filesIn(out);
}

/** A TIFF file of the PSF of an objective with this aperture. */
export function psfFile(test, na) {
  const out = join(scratchFolder(test), "psf.tif");
  const options = ["--set", `objective.na=${na}`, "--shape", "15x15", "--spacing-um", "0.5"];
  execFileSync(program, ["psf", ...options, "--out", out], { stdio: "pipe" });
  return readFileSync(out);
}

/** The names of the files that are not the same in a zip file and in `files`. */
export function differingFiles(zip, files) {
  const zipped = unzipSync(zip);
  const names = Object.keys({ ...zipped, ...files });
  return names.filter((name) => !zipped[name] || !files[name]?.equals(zipped[name]));
}
