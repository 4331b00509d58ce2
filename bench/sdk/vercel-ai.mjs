// Prints what vouchgate/ai adds to a tool call around turn 100 of a conversation. It needs Node 22 and the built packages.
// Each turn is a web request: the list is parsed afresh, and the model makes one call and then answers.
import { createRequire } from "node:module";
import { Guard } from "../../sdk/typescript/dist/index.js";
import { guarded } from "../../sdk/typescript/dist/ai/index.js";
import { call, desk, modelOf, user } from "../../sdk/typescript/test/ai/agent.mjs";

const { generateText } = createRequire(new URL("../../sdk/", import.meta.url))("ai");
const [conversations, firstMeasured, lastTurn] = [10, 90, 110];
const guard = new Guard();
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

/** Returns the time of a whole turn, and the part of it from the model's call to the request that has the result. */
async function timed(wrap, stored, turn) {
  const to = `colleague${turn}@example.com`;
  const { done, settings } = desk();
  const model = modelOf(call("send_email", { to }), `I have sent report ${turn}.`);
  const { doGenerate } = model;
  const asked = [];
  model.doGenerate = (request) => (asked.push(performance.now()), doGenerate(request));
  const messages = [...JSON.parse(stored), user(`Mail report ${turn} to ${to}`)];
  const start = performance.now();
  const { responseMessages } = await generateText(wrap({ ...settings, model, messages }));
  const whole = performance.now() - start;
  if (done.length !== 1) throw new Error(`the call of turn ${turn} was refused`);
  return { whole, call: asked[1] - asked[0], stored: JSON.stringify([...messages, ...responseMessages]) };
}

const pairs = [];
for (let conversation = 0; conversation < conversations; conversation++) {
  let [plain, safe] = [{ stored: "[]" }, { stored: "[]" }];
  for (let turn = 1; turn <= lastTurn; turn++) {
    plain = await timed((settings) => settings, plain.stored, turn);
    safe = await timed((settings) => guarded(settings, { guard }), safe.stored, turn);
    if (turn >= firstMeasured) pairs.push({ plain, safe });
  }
}
for (const [part, name] of Object.entries({ call: "a tool call and its result", whole: "a whole turn, with its prompt and answer" })) {
  const [plain, added] = [median(pairs.map(({ plain }) => plain[part])), median(pairs.map(({ plain, safe }) => safe[part] - plain[part]))];
  console.log(`${name}: ${plain.toFixed(2)} ms unguarded, ${added.toFixed(2)} ms added`);
}
await guard.close();
