import { createRequire } from "node:module";

// .ci/install puts the packages under .cache, where an import would not look.
const require = createRequire(`${import.meta.dirname}/../.cache/node/package.json`);
const globals = require("globals");

export default [
  require("@eslint/js").configs.recommended,
  { files: ["**/testdata/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["**/console/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.test.mjs", "**/testdata/browser.mjs", "bench/sdk/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
