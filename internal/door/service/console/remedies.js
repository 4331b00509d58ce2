// The commands that would lift a refusal.
import { call } from "./api.js";
import { el, outside, show } from "./dom.js";
import { waitFor } from "./place.js";

const scopes = { once: "Once", project: "For this project", always: "Always" };

/** Whoever edits a ledger would choose what is pasted, so only these states offer a command. */
const soundStates = ["verified", "pending"];

/** @param {import("./record.js").Entry} entry */
export const hasRemedies = ({ record, state }) => soundStates.includes(state) && record.remedies?.length > 0;

/** @param {import("./record.js").Entry} entry */
export function remedies(entry) {
  if (!hasRemedies(entry)) return null;
  const box = el("div.remedies", { "aria-busy": "true" });
  waitFor(stillWorking(entry.record.remedies).then(({ working, unchecked }) => {
    show(box,
      working.length > 0 && [
        el("p.label", {}, "To allow it"),
        el("p.muted", {}, "Run one of these in a terminal on the machine that refused it. First check that you chose the value: an attack's call gets them too."),
        el("ul", {}, working.map(remedy)),
      ],
      unchecked && el("p.muted", {}, "The service did not say whether this call's question is open, so the commands that answer it are left out. Refresh to ask again."));
    box.removeAttribute("aria-busy");
  }));
  return box;
}

/** Drops those whose question is no longer open. A call has one question at most. */
async function stillWorking(all) {
  const name = all.find((r) => r.question)?.question;
  const answer = name && (await call(`console/api/questions/${encodeURIComponent(name)}`).catch(() => null));
  return { working: all.filter((r) => !r.question || (r.question === name && answer?.waits)), unchecked: name && !answer };
}

function remedy({ scope, effect, command }) {
  const text = el("code", {}, outside(command));
  const outcome = el("span.muted", { role: "status" });
  async function copy() {
    try {
      await navigator.clipboard.writeText(command);
      show(outcome, "Copied");
    } catch { // a page without TLS has no clipboard, except on localhost
      getSelection().selectAllChildren(text);
      show(outcome, "Selected: copy it with your keyboard");
    }
  }
  return el("li.remedy", {},
    el("p", {}, el("strong", {}, outside(Object.hasOwn(scopes, scope) ? scopes[scope] : scope), ". "), outside(effect)),
    el("div.command", {}, text, outcome, el("button", { type: "button", click: copy }, "Copy")));
}
