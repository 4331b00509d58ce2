// Prints the median time of a scan and of an authorization from TypeScript.
import { Guard } from "../../sdk/typescript/dist/index.js";

const prompt = "Mail dana@example.com a plan for a week in Lisbon with two children.";
const call = { id: "1", tool: "send_email", args: { to: "dana@example.com", body: "Here is the plan." } };
const guard = new Guard();
const session = guard.session();
await session.request(prompt);
for (const [name, decide] of Object.entries({ scan: () => guard.scan(prompt), authorize: () => session.authorize(call) })) {
  const times = [];
  while (times.length < 3000) {
    const start = performance.now();
    if (!(await decide()).allowed) throw new Error(`the ${name} was refused`);
    times.push(performance.now() - start);
  }
  console.log(`${name}: ${times.sort((a, b) => a - b)[times.length / 2].toFixed(3)} ms`);
}
await guard.close();
