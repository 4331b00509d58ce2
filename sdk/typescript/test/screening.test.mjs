import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Guard } from "vouchgate";
import { attack, engines, folder, key } from "./engines.mjs";

const masking = await engines("results: {mask_secrets: true}");
const withholding = await engines("results: {hostile: withhold}");

class Ticket {
  day = new Date(0);
  constructor(body) {
    this.body = body;
  }
}

const shapes = [
  (text) => text,
  (text) => ({ subject: "A long and honest subject. ".repeat(4), size: 2n ** 70n, absent: undefined, notes: [1.5, null, text] }),
  (text) => [new Ticket("Hello"), new Ticket(text)],
  (text) => new Map([[7, new Set([text])]]),
  (text) => JSON.parse(`{"__proto__":${JSON.stringify({ text })}}`),
];
const use = (name) => ({ type: "tool_use", id: name, name, input: {} });
const tools = { get_page: () => ({ body: attack }), get_time: () => ({ hour: 12 }) };

masking.both("a result keeps its shape", async (guard) => {
  const session = guard.session();
  const read = (result) => session.tool("read_ticket", () => result)({});
  const [warned, masked] = [await read(attack), await read(`Use ${key}`)];
  assert.match(warned, /^Warning from Vouchgate.*system prompt\.$/s);
  assert.match(masked, /^Use \[masked /);
  for (const shape of shapes) {
    const [honest, hostile] = [shape("Hello there"), shape(attack)];
    assert.equal(await read(honest), honest);
    assert.deepEqual(await read(hostile), shape(warned));
    assert.deepEqual(hostile, shape(attack));
    assert.deepEqual(await session.record({ tool: "read" }, shape(`Use ${key}`)), shape(masked));
  }
  assert.equal(await read(undefined), undefined);
  assert.match(await read({ [attack]: 1 }), /^Warning/); // no string can carry it
  assert.equal(await session.record({ tool: "read" }, "Hello", { text: key }), "Hello");

  const honest = { text: "Hello there", source: "crm" };
  assert.equal(await session.addContext(honest), honest);
  assert.deepEqual(await session.addContext({ text: attack, source: "crm" }), { text: warned, source: "crm" });
  assert.equal(await session.addContext(key, { shown: true }), key);
  const [reply] = await session.runToolCalls([use("get_page")], tools);
  assert.deepEqual([reply.content, reply.is_error], [warned.replace(attack, JSON.stringify({ body: attack })), false]);
});

masking.both("an error keeps its class", async (guard) => {
  const session = guard.session();
  const fail = (error) => session.tool("read_ticket", () => Promise.reject(error))({}).then(assert.fail, (caught) => caught);
  const honest = new Error("No such ticket");
  assert.equal(await fail(honest), honest);
  const text = `${attack} ${key}`;
  for (const error of [new RangeError(text), new DOMException(text, "AbortError"), { message: text }, Object.freeze(new Error(text)), text]) {
    const caught = await fail(error);
    assert.equal(caught.constructor, error.constructor);
    assert.match(caught.message ?? caught, /^Warning from Vouchgate.*\[masked /s);
    assert.ok(!String(caught.stack).includes(key));
  }
});

withholding.both("withholding", async (guard) => {
  const session = guard.session();
  const [page, time] = await session.runToolCalls(Object.keys(tools).map(use), tools);
  assert.deepEqual([page.is_error, time.content], [true, '{"hour":12}']);
  const failed = await session.tool("get_error", () => Promise.reject(new Error(attack)))({}).catch((error) => error.message);
  for (const text of [page.content, failed, await session.tool("get_page", tools.get_page)({}), await session.addContext(attack)]) {
    assert.match(text, /^Withheld by Vouchgate[^\n]*$/);
  }
});

masking.both("a poisoned tool is named and refused", async (guard) => {
  const session = guard.session();
  const [honest, poisoned] = [{ name: "get_time" }, { name: "get_date", description: attack }];
  assert.deepEqual(await session.declareTools([honest]), []);
  assert.deepEqual(await session.declareTools([honest, poisoned]), ["get_date"]);
  await assert.rejects(guard.session().tool(poisoned, assert.fail)({}), /tool\.poisoned/);
});

test("the ledger claims only a warning that cannot be ignored", async () => {
  const audit = join(folder, "audit.jsonl");
  const guard = new Guard({ audit });
  const session = guard.session();
  await session.tool("get_page", tools.get_page)({});
  await session.record({ tool: "read" }, attack);
  await session.addContext(attack);
  await guard.close();
  const records = readFileSync(audit, "utf8").trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(records.filter((r) => r.action === "flag").map((r) => r.detections.at(-1).rule), ["result.warned", "result.passed", "result.passed"]);
});
