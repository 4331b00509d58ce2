import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

test("the manual quotes the example that the Go tests run", () => {
  const example = read("../../examples/vercel-ai.ts");
  const quoted = /^```ts\n(.*?)^```$/ms.exec(read("../../../../docs/frameworks.md"))[1];
  for (const passage of quoted.split("\n\n")) assert.ok(example.includes(passage), passage);
});
