// Is compiled and never run: `guarded` must keep the types that the SDK infers.
import { openai } from "@ai-sdk/openai";
import { generateText, isStepCount, Output, streamText, tool, ToolLoopAgent } from "ai";
import { Guard } from "vouchgate";
import { guarded } from "vouchgate/ai";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function is<Wanted>(): <Got>(value: Got, ...mismatch: Same<Got, Wanted> extends true ? [] : [never]) => void;

const model = openai("gpt-5-mini");
const tools = { refund: tool({ inputSchema: z.object({ amount: z.number() }), execute: ({ amount }) => ({ refunded: amount }) }) };
const output = Output.object({ schema: z.object({ done: z.boolean() }) });

const result = await generateText(guarded({ model, tools, output, messages: [{ role: "user", content: "Hello" }], activeTools: ["refund"], stopWhen: isStepCount(3) }));
is<boolean>()(result.output.done);
is<number>()(result.staticToolResults[0]!.output.refunded);

streamText(
  guarded({
    model,
    tools,
    prompt: "Hello",
    prepareStep: ({ stepNumber }) => (stepNumber > 0 ? { activeTools: ["refund"] } : undefined),
    toolApproval: { refund: ({ amount }) => (amount > 10 ? "user-approval" : undefined) },
    onStepEnd: (step) => is<number>()(step.staticToolCalls[0]!.input.amount),
  }),
);

const agent = new ToolLoopAgent(
  guarded(
    {
      model,
      tools,
      output,
      callOptionsSchema: z.object({ chat: z.string() }),
      prepareCall: ({ options, ...settings }) => ({ ...settings, runtimeContext: { chat: options.chat } }),
    },
    { guard: new Guard(), id: (context: { chat: string }) => context.chat },
  ),
);
is<boolean>()((await agent.generate({ prompt: "Hello", options: { chat: "1" } })).output.done);

// @ts-expect-error there is no such tool
await generateText(guarded({ model, tools, prompt: "Hello", activeTools: ["other"] }));

await generateText(
  guarded({
    model,
    tools: { ...tools, note: tool({ inputSchema: z.object({ text: z.string() }), execute: ({ text }) => is<string>()(text) }) },
    instructions: { role: "system", content: "Be brief." },
    prompt: [{ role: "user", content: [{ type: "text", text: "Hello" }] }],
    toolChoice: { type: "tool", toolName: "note" },
    reasoning: "low",
    providerOptions: { openai: { reasoningEffort: "low" } },
    runtimeContext: { user: "dana" },
    toolApproval: ({ runtimeContext }) => (runtimeContext.user.length > 0 ? "approved" : "denied"),
    onEnd: ({ text }) => is<string>()(text),
  }),
);

const plain = await generateText(guarded({ model: "openai/gpt-5-mini", prompt: "Hello", onStepEnd: ({ text }) => is<string>()(text) }));
is<string>()(plain.output);
streamText(guarded({ model, prompt: "Hello", onError: ({ error }) => is<unknown>()(error), onEnd: ({ text }) => is<string>()(text) }));
new ToolLoopAgent(guarded({ model, tools, instructions: "Be brief.", onEnd: ({ text }) => is<string>()(text) }));
new ToolLoopAgent(guarded({ model, prepareCall: (settings) => settings, onEnd: ({ text }) => is<string>()(text) }));
