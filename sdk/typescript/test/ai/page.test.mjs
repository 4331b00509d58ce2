import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

test("the manual prints the example that the Go tests run", () => {
  assert.equal(/^```ts\n(.*?)^```$/ms.exec(read("../../../../docs/vercel-ai.md"))[1], read("../../examples/vercel-ai.ts"));
});
