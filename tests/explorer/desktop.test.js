import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { program } from "../support/web.js";

const explorer = `${program}-explorer`;

/** Starts a program that ends with the test, and gives a function that awaits its next line. */
function linesOf(t, command, args, env) {
  const child = spawn(command, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(child, "exit");
  t.after(() => (child.kill(), ended));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return async () => (await lines.next()).value;
}

test(
  "the desktop program shows a link, and answers the keyboard",
  { timeout: 300_000 },
  async (t) => {
    const display = await linesOf(t, "Xvfb", ["-displayfd", "1", "-screen", "0", "1440x900x24"])();
    const env = { ...process.env, DISPLAY: `:${display}` };
    const link = "#model=cells&preset=nuclei&seed=1234567&objective.na=0.4&v=1";
    const nextLink = linesOf(t, explorer, [link], env);
    assert.equal(await nextLink(), link);
    execFileSync("xdotool", ["mousemove", "700", "400", "key", "n"], { env });
    assert.match(
      await nextLink(),
      /^#model=cells&preset=nuclei&seed=\d{1,6}&objective.na=0.4&v=1$/,
    );
    execFileSync("xdotool", ["key", "ctrl+z"], { env });
    assert.equal(await nextLink(), link);
  },
);

test("with no screen it says so", () => {
  const { status, stderr } = spawnSync(explorer, { env: {}, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /no screen.*demo\/run web/);
});
