import assert from "node:assert/strict";
import { test } from "node:test";
import { Decision, EngineError, Guard } from "vouchgate";
import { attack, write } from "./engines.mjs";

const policy = write("bounds.yaml", "version: 1\ngate:\n  rules:\n    bounds:\n      refund:\n        amount: {max: 100}\n");

test("a bound holds under the tool's name, however the arguments are built", async (t) => {
  const guard = new Guard({ policy });
  t.after(() => guard.close());
  const refund = guard.session().tool("refund", function issueCredit({ amount }) {
    return amount;
  });
  class Open {
    amount = 5000;
  }
  class Closed {
    get amount() {
      return 5000;
    }
  }
  assert.equal(await refund({ amount: 50 }), 50);
  for (const args of [{ amount: 5000 }, { amount: "5000" }, { amount: 5000n }, new Open(), new Map([["amount", 5000]])]) await assert.rejects(refund(args), /Blocked by Vouchgate/);
  for (const args of [5000, [5000], new Closed(), new URLSearchParams("amount=5000")]) await assert.rejects(refund(args), TypeError);
});

test("an error can be sent to another thread or process", async (t) => {
  const guard = new Guard();
  t.after(() => guard.close());
  const blocked = await guard.wrap(() => "")(attack).catch((error) => error);
  for (const error of [blocked, new EngineError("the engine ended")]) assert.equal(structuredClone(error).message, error.message);
  const { name, decision } = JSON.parse(JSON.stringify(blocked));
  assert.deepEqual([name, new Decision(decision.record).refusal], ["BlockedError", blocked.message]);
});

test("a bound holds for the fields of a sole argument", async (t) => {
  const guard = new Guard({ policy });
  t.after(() => guard.close());
  const refund = guard.session().tool("refund", ({ request }) => request.amount);
  await assert.rejects(refund({ request: { amount: 5000 } }), /R-bounds/);
  assert.equal(await refund({ request: { amount: 50 } }), 50);
});
