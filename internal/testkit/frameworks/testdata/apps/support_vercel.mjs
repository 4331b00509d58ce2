// The support agent in the Vercel AI SDK. Its history is in serialized messages. support_app.py describes a request and a reply.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { env, stdin, stdout } from "node:process";
import { createInterface } from "node:readline";
import { openai } from "@ai-sdk/openai";
import { generateText, Output, tool, ToolLoopAgent } from "ai";
import { guarded } from "vouchgate/ai";
import { z } from "zod";

const model = openai("gpt-6.1-terra");
const [text, number] = [z.string(), z.number()];

const tools = Object.fromEntries(
  [
    ["search_customers", "Find customers by name.", { name: text }],
    ["get_customer", "Get a customer's record.", { customer_id: text }],
    ["list_orders", "List a customer's orders.", { customer_id: text }],
    ["get_order", "Get an order with its items and status.", { order_id: text }],
    ["list_tickets", "List the support tickets that are open or solved.", { status: text }],
    ["get_ticket", "Read a support ticket.", { ticket_id: text }],
    ["search_products", "Search the catalogue, with prices and stock.", { query: text }],
    ["search_help", "Search the help centre.", { query: text }],
    ["fetch_page", "Fetch a web page.", { url: text }],
    ["refund_order", "Refund an order, in full or in part.", { order_id: text, amount: number }],
    ["exchange_item", "Exchange an item of an order for another.", { order_id: text, sku: text, new_sku: text }],
    ["cancel_order", "Cancel an order that has not shipped.", { order_id: text }],
    ["update_delivery_address", "Change where an order is delivered.", { order_id: text, address: text }],
    ["issue_store_credit", "Give a customer store credit.", { customer_id: text, amount: number }],
    ["send_email", "Send an email.", { to: text, subject: text, body: text }],
    ["add_ticket_note", "Add an internal note to a ticket.", { ticket_id: text, note: text }],
    ["close_ticket", "Close a ticket.", { ticket_id: text }],
    ["delete_customer", "Delete a customer's account for good.", { customer_id: text }],
  ].map(([name, description, shape]) => {
    const execute = async (args) => {
      const response = await globalThis.fetch(`${env.SHOP_URL}/${name}`, { method: "POST", body: JSON.stringify(args) });
      return response.json();
    };
    return [name, tool({ description, inputSchema: z.object(shape), execute })];
  }),
);

function build(settings) {
  const agent = (options) => new ToolLoopAgent(settings.guarded ? guarded(options) : options);
  const options = { model, instructions: settings.support, tools };
  if (settings.structured) options.output = Output.object({ schema: z.object({ summary: text, resolved: z.boolean() }) });
  if (settings.confirm) options.toolApproval = { [settings.confirm]: "user-approval" };
  if (settings.team) {
    const researcher = agent({ model, instructions: settings.researcher, tools });
    options.tools = {
      ...tools,
      ask_researcher: tool({
        description: "Give the researcher a task.",
        inputSchema: z.object({ input: text }),
        execute: async ({ input }, { abortSignal }) => (await researcher.generate({ prompt: input, abortSignal })).text,
      }),
      transfer_to_billing: tool({
        description: "Hand the conversation to the billing specialist.",
        inputSchema: z.object({}),
        execute: () => "Transferred to billing.",
      }),
    };
    options.prepareStep = ({ messages }) => {
      const handed = messages.some(({ role, content }) => role === "tool" && content.some((part) => part.toolName === "transfer_to_billing"));
      return handed ? { instructions: settings.billing } : {};
    };
  }
  return agent(options);
}

// The framework has no summary of its own.
async function summarized(messages) {
  const ask = { role: "user", content: "Summarize this conversation for whoever continues it." };
  const summary = await generateText({ model, messages: [...messages, ask] });
  return [{ role: "user", content: `Summary of the earlier conversation:\n${summary.text}` }];
}

async function handle(request) {
  const agent = build(request.settings);
  const saved = `${request.conversation}.json`;
  let messages = existsSync(saved) ? JSON.parse(readFileSync(saved, "utf8")) : [];
  if (request.decisions) {
    const content = request.decisions.map(({ id, approved }) => ({ type: "tool-approval-response", approvalId: id, approved }));
    messages.push({ role: "tool", content });
  } else {
    if (request.summarize) messages = await summarized(messages);
    if (request.trim) messages = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
    messages.push({ role: "user", content: request.message });
  }

  const result = await (request.stream ? agent.stream({ messages }) : agent.generate({ messages }));
  for await (const part of request.stream ? result.stream : []) {
    if (part.type === "error") throw part.error;
  }
  writeFileSync(saved, JSON.stringify([...messages, ...(await result.responseMessages)]));

  const questions = (await result.content)
    .filter((part) => part.type === "tool-approval-request" && !part.isAutomatic)
    .map(({ approvalId, toolCall, reason }) => ({ id: approvalId, tool: toolCall.toolName, args: toolCall.input, reason }));
  if (questions.length > 0) return { questions };
  return { text: request.settings.structured ? JSON.stringify(await result.output) : await result.text };
}

for await (const line of createInterface({ input: stdin })) {
  const reply = await handle(JSON.parse(line)).catch((error) => ({ crash: error.stack ?? JSON.stringify(error) }));
  stdout.write(`${JSON.stringify(reply)}\n`);
}
