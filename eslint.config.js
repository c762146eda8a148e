import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["build/", "out/"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { files: ["**/*.js"], languageOptions: { globals: globals.node } },
  // Tests hand functions to the page.
  { files: ["tests/**/*.js"], languageOptions: { globals: globals.browser } },
];
