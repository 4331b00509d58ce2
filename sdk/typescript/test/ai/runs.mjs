import { execFile } from "node:child_process";
import { after } from "node:test";
import { promisify } from "node:util";
import { generateText, streamText, ToolLoopAgent } from "ai";
import { Guard } from "vouchgate";
import { guarded } from "vouchgate/ai";
import { write } from "../engines.mjs";

const guards = [];
after(() => Promise.all(guards.map((guard) => guard.close())));

export function guardOf(policy = "") {
  guards.push(new Guard({ policy: write(`ai${guards.length}.yaml`, `version: 1\n${policy}`) }));
  return guards.at(-1);
}

export const guard = guardOf();

async function streamed(result) {
  for await (const part of result.stream) if (part.type === "error") throw part.error;
  return result;
}

const quiet = { onError: () => undefined };

/** The ways in which the SDK runs settings. */
export const ways = {
  generateText: (settings, options) => generateText(guarded(settings, options)),
  streamText: (settings, options) => streamed(streamText(guarded({ ...settings, ...quiet }, options))),
  ToolLoopAgent: ({ messages, ...settings }, options) => new ToolLoopAgent(guarded(settings, options)).generate({ messages }),
};

/** Returns a function that runs settings, and gives the conversation as a database would. */
export const turnsOf = (way) => async (settings, options) => {
  const result = await way(settings, { guard, ...options });
  return JSON.parse(JSON.stringify([...settings.messages, ...(await result.responseMessages)]));
};

export const turn = turnsOf(ways.generateText);

export async function inAnotherProcess(request, env = {}) {
  const program = new URL("request.mjs", import.meta.url).pathname;
  const { stdout } = await promisify(execFile)(process.execPath, [program, JSON.stringify(request)], { env: { ...process.env, ...env } });
  return JSON.parse(stdout);
}
