const { configs } = require("@eslint/js");
const globals = require("globals");

module.exports = [
  configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.cjs"], languageOptions: { globals: globals.node } },
  // The page's tests also hold functions that run in the browser.
  { files: ["**/*.js", "tests/profiling/cli/html/*.cjs"], languageOptions: { globals: globals.browser } },
];
