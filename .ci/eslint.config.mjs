import { createRequire } from "node:module";

// .ci/install puts the packages under .cache, where an import would not look.
const js = createRequire(`${import.meta.dirname}/../.cache/node/package.json`)("@eslint/js");

export default [js.configs.recommended];
