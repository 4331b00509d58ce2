// One decision or allowance in the ledger's list.
import { when } from "./chart.js";
import { argument, detections, meaningOf, rawRecord, verdict } from "./decision.js";
import { disclosure, el, outside } from "./dom.js";
import { stateBadge, stateNote } from "./integrity.js";
import { proofButtons } from "./proof.js";
import { allArguments, drawSafely, fact, subject } from "./record.js";
import { remedies } from "./remedies.js";

const endings = {
  approved: ["allow", "approved"],
  declined: ["block", "declined"],
  cancelled: ["block", "cancelled"],
  unanswered: ["block", "unanswered, so refused"],
};

/** @param {import("./record.js").Entry} entry @param {import("./record.js").Entry} [answer] How its question ended. */
export function row(entry, answer) {
  const { seq, timestamp, type } = entry.record;
  const [summary, content] = type === "allowance" ? [allowanceSummary, allowanceBody] : [decisionSummary, body];
  return drawSafely(entry, "div.record", () => {
    const time = el("time.muted", { datetime: timestamp }, when(timestamp));
    return disclosure("details.record", Number(seq), [time, summary(entry, answer)], () => drawSafely(entry, "div", () => content(entry)));
  });
}

const decisionSummary = ({ record: d, state }, answer) => [
  el("span.verdict", {}, verdict(d), stateBadge(state)),
  el("strong", {}, outside(d.tool_name || d.stage)),
  el("span.reason", {}, outside(d.detections?.[0]?.reason || subject(d)?.value)),
  el("span.facts", {}, ending(d, answer), fact("source", sourceOf(d)), fact("caller", d.caller)),
];

const allowanceSummary = ({ record: a, state }) => [
  el("span.verdict", {}, el("span.badge.neutral", {}, a.removed ? "removed" : "added"), stateBadge(state)),
  el("strong", {}, "allowance"),
  el("span.reason", {}, a.removed && "It said: ", outside(a.effect)),
  el("span.facts", {}, fact("id", a.allowance_id)),
];

const allowanceBody = ({ record: a, state }) => el("div.body", {},
  stateNote(state),
  el("p", {}, "The allowance ", el("code", {}, outside(a.allowance_id)), a.removed ? " was removed. It said: " : " was added. ", outside(a.effect)),
  el("div.chips", {}, proofButtons(Number(a.seq))),
  rawRecord(a));

/** Where a scanned text came from, or the least trusted value of a call. */
function sourceOf(d) {
  const fed = (d.provenance ?? []).filter((p) => p.source && p.origin !== "user");
  const withTone = (tone) => fed.find((p) => meaningOf(p.origin)[0] === tone)?.source;
  return withTone("block") ?? withTone("ask") ?? d.detections?.find((f) => f.evidence?.source)?.evidence.source ?? withTone("allow");
}

function ending(d, answer) {
  if (!answer) return d.action === "ask" && d.enforced && el("span.origin.neutral", {}, "no answer on record");
  const { answer: word, answered_by: by } = answer.record;
  const [tone, words] = Object.hasOwn(endings, word) ? endings[word] : ["neutral", word];
  return el(`span.origin.${tone}`, {}, outside(words), by && [" by ", outside(by)], " ", stateBadge(answer.state));
}

function body(entry) {
  const { record: d, state } = entry;
  const seq = Number(d.seq);
  return el("div.body", {},
    stateNote(state), detections(d), d.provenance?.length > 0 && el("ul.arguments", {}, d.provenance.map(argument)), allArguments(d),
    remedies(entry),
    el("div.chips", {},
      d.session_id && el("a.button", { href: `#session?${new URLSearchParams({ id: d.session_id, at: seq })}` }, "See the session"),
      proofButtons(seq)),
    rawRecord(d));
}
