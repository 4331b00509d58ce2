// An OpenCode plugin that puts every prompt, call and result before "vouchgate hook".
// Whatever the hook cannot judge is stopped. "vouchgate uninstall opencode" removes this file.
import { execFile } from "node:child_process";
import process from "node:process";
import { isMainThread } from "node:worker_threads";

const command = ["vouchgate", "hook", "--host", "opencode"];

const timeout = 30_000;
const maxBuffer = 128 << 20;

/**
 * @typedef {{ output?: string, content?: object[] }} Result A built-in tool's text, or an MCP result.
 * @typedef {{ permissionDecision?: string, permissionDecisionReason?: string, additionalContext?: string, updatedToolOutput?: unknown }} Verdict
 * @typedef {{ systemMessage?: string, decision?: string, reason?: string, hookSpecificOutput?: Verdict }} Reply
 */

/** @type {(event: object) => Promise<Reply>} */
async function runHook(event) {
  /** @type {string} */
  const reply = await new Promise((done, fail) => {
    const child = execFile(command[0], command.slice(1), { timeout, maxBuffer, killSignal: "SIGKILL" }, (error, stdout, stderr) => {
      if (error) fail(new Error(stderr.trim() || `Vouchgate's hook failed (${error.code ?? error.signal}): run "vouchgate doctor opencode"`));
      else done(stdout);
    });
    child.stdin?.on("error", () => {}); // its exit status tells
    child.stdin?.end(JSON.stringify(event));
  });
  return JSON.parse(reply.trim() || "{}");
}

/** @type {(result: Result, verdict: Verdict) => void} */
function amend(result, { updatedToolOutput: replacement, additionalContext: notice }) {
  if (typeof replacement === "string") {
    if (result.content) result.content = [{ type: "text", text: replacement }];
    else result.output = replacement;
  } else if (replacement) {
    Object.assign(result, Array.isArray(replacement) ? { content: replacement } : replacement);
  }
  if (notice && result.content) result.content.push({ type: "text", text: notice });
  else if (notice) result.output += `\n\n${notice}`;
}

/** @type {(tool: string, id: string, args: object) => object} */
const call = (tool, id, args) => ({ tool_name: tool, tool_use_id: id, tool_input: args });

/** The user's copy and a project's both load. With the same command, one is enough. @param {object} client */
function isRepeat(client) {
  const mark = Symbol.for(JSON.stringify(command));
  const repeat = Reflect.has(client, mark);
  Reflect.set(client, mark, true);
  return repeat;
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Vouchgate = async ({ client, directory }) => {
  if (isRepeat(client)) return {};
  /** @type {Map<string, { root: string, started?: boolean, typed?: string, lastWords?: string }>} */
  const sessions = new Map();
  /** Calls that were let through and have no result yet. */
  const running = new Set();
  /** OpenCode does not wait for what its events start, so the next prompt or call does. */
  let reports = Promise.resolve();

  /** @param {string} id */
  async function sessionOf(id) {
    let session = sessions.get(id);
    if (!session) {
      const { data } = await client.session.get({ path: { id }, throwOnError: true });
      /** @type {string} */
      const root = data.parentID ? (await sessionOf(data.parentID)).root : id;
      sessions.set(id, (session = sessions.get(id) ?? { root }));
    }
    return session;
  }

  /** @param {string} message */
  function show(message) {
    // Under the terminal interface, plugins run in a worker, and printing would spoil the screen.
    if (isMainThread) process.stderr.write(`${message}\n`);
    const title = message.match(/approve VG-\w+$/)?.[0]; // a small screen cuts off a toast's end
    client.tui.showToast({ body: { title, message, variant: "warning", duration: 60_000 } }).catch(() => {});
  }

  /** Throws unless the hook has no objection. @type {(name: string, id: string, fields: object) => Promise<Verdict>} */
  async function send(name, id, fields) {
    const { root } = await sessionOf(id);
    const event = { hook_event_name: name, session_id: root, agent_id: root === id ? undefined : id, cwd: directory, ...fields };
    const reply = await runHook(event).catch((error) => {
      show(error.message);
      throw error;
    });
    if (reply.systemMessage) show(reply.systemMessage);
    const verdict = reply.hookSpecificOutput ?? {};
    if (reply.decision || verdict.permissionDecision) throw new Error(verdict.permissionDecisionReason ?? reply.reason);
    return verdict;
  }

  /** @type {(name: string, id: string, fields: object) => void} */
  function report(name, id, fields) {
    // A failure has been shown, and the hook treats a call without a result as unknown text.
    reports = reports.then(() => send(name, id, fields)).then(() => {}, () => {});
  }

  return {
    "command.execute.before": async (input) => {
      (await sessionOf(input.sessionID)).typed = `/${input.command} ${input.arguments}`;
    },

    "chat.message": async ({ sessionID: id }, { parts }) => {
      await reports;
      const session = await sessionOf(id);
      const { typed } = session;
      session.typed = undefined;
      if (session.root === id && !session.started) {
        const { data } = await client.session.messages({ path: { id }, query: { limit: 1 }, throwOnError: true });
        await send("SessionStart", id, { source: data.length ? "resume" : "startup" });
        session.started = true;
      }
      // Attached files, and the text into which a slash command expands, are not the user's words.
      const texts = parts.filter((part) => part.type === "text");
      const own = texts.filter((part) => !part.synthetic && !typed);
      const prompt = typed ?? own.map((part) => part.text).join("\n");
      if (prompt) await send("UserPromptSubmit", id, { prompt });
      for (const part of texts.filter((part) => !own.includes(part))) {
        const result = { output: part.text };
        amend(result, await send("PostToolUse", id, { ...call("read", part.id, {}), tool_response: part.text }));
        part.text = result.output;
      }
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      await reports;
      await send("PreToolUse", sessionID, call(tool, callID, args));
      running.add(sessionID + callID);
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, /** @type {Result | undefined} */ result) => {
      if (!result) return; // a subagent failed, which an event reports
      running.delete(sessionID + callID);
      const response = result.content ? { content: result.content } : result.output;
      amend(result, await send("PostToolUse", sessionID, { ...call(tool, callID, args), tool_response: response }));
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      (await sessionOf(sessionID)).lastWords = text;
    },

    event: async ({ event }) => {
      if (event.type === "message.part.updated") {
        const { part } = event.properties;
        if (part.type === "tool" && part.state.status === "error" && running.delete(part.sessionID + part.callID)) {
          report("PostToolUseFailure", part.sessionID, { ...call(part.tool, part.callID, part.state.input), error: part.state.error });
        }
      } else if (event.type === "session.idle") {
        const id = event.properties.sessionID;
        const session = sessions.get(id);
        if (session?.root !== id) return;
        report("Stop", id, { last_assistant_message: session.lastWords });
        session.lastWords = undefined;
      }
    },

    dispose: () => reports,
  };
};
