// Drives the official TypeScript client: one request a line in, one reply a line out.
// Arguments: the folder whose node_modules holds the SDK, then the server's command.
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";

const [modules, command, ...args] = process.argv.slice(2);
const require = createRequire(join(modules, "package.json"));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { CreateMessageRequestSchema, ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const client = new Client({ name: "flows", version: "1" }, { capabilities: { elicitation: {}, sampling: {} } });
let questions = 0;
client.setRequestHandler(ElicitRequestSchema, ({ params: { requestedSchema: form } }) => {
  questions++;
  const yes = (name) => [name, form.properties[name].type === "boolean" ? true : "yes"];
  return { action: "accept", content: Object.fromEntries((form.required ?? []).map(yes)) };
});
client.setRequestHandler(CreateMessageRequestSchema, () => ({
  role: "assistant",
  model: "script",
  content: { type: "text", text: "A short answer." },
}));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const methods = {
  "tools/call": client.callTool,
  "tools/list": client.listTools,
  "resources/read": client.readResource,
  "resources/list": client.listResources,
  "prompts/get": client.getPrompt,
  "prompts/list": client.listPrompts,
};
for await (const line of createInterface({ input: process.stdin })) {
  const { method, params } = JSON.parse(line);
  questions = 0;
  const reply = await methods[method].call(client, params).then(
    (result) => ({ result }),
    (error) => ({ error: String(error) }),
  );
  process.stdout.write(JSON.stringify({ ...reply, questions }) + "\n");
}
await client.close();
