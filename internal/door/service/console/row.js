// One decision in the ledger's list.
import { when } from "./chart.js";
import { argument, detections, meaningOf, rawRecord, verdict } from "./decision.js";
import { disclosure, el, outside } from "./dom.js";
import { stateBadge, stateNote } from "./integrity.js";
import { proofButtons } from "./proof.js";
import { allArguments, drawSafely, subject } from "./record.js";

const endings = {
  approved: ["allow", "approved"],
  declined: ["block", "declined"],
  cancelled: ["block", "cancelled"],
  unanswered: ["block", "unanswered, so refused"],
};

/** @param {import("./record.js").Entry} entry @param {import("./record.js").Entry} [answer] How its question ended. */
export function row(entry, answer) {
  const { record: d, state } = entry;
  return drawSafely(entry, "div.record", () => {
    const summary = [
      el("time.muted", { datetime: d.timestamp }, when(d.timestamp)),
      el("span.verdict", {}, verdict(d), stateBadge(state)),
      el("strong", {}, outside(d.tool_name || d.stage)),
      el("span.reason", {}, outside(d.detections?.[0]?.reason || subject(d)?.value)),
      el("span.facts", {}, ending(d, answer), fact("source", sourceOf(d)), fact("caller", d.caller)),
    ];
    return disclosure("details.record", Number(d.seq), summary, () => drawSafely(entry, "div", () => body(entry)));
  });
}

const fact = (name, value) => value && el("span", {}, `${name} `, el("b", {}, outside(value)));

/** Where a scanned text came from, or the least trusted value of a call. */
function sourceOf(d) {
  const fed = (d.provenance ?? []).filter((p) => p.source && p.origin !== "user");
  const withTone = (tone) => fed.find((p) => meaningOf(p.origin)[0] === tone)?.source;
  return withTone("block") ?? withTone("ask") ?? d.detections?.find((f) => f.evidence?.source)?.evidence.source ?? withTone("allow");
}

function ending(d, answer) {
  if (!answer) return d.action === "ask" && d.enforced && el("span.origin.neutral", {}, "no answer on record");
  const word = answer.record.answer;
  const [tone, words] = Object.hasOwn(endings, word) ? endings[word] : ["neutral", word];
  return el(`span.origin.${tone}`, {}, outside(words), " ", stateBadge(answer.state));
}

function body({ record: d, state }) {
  const seq = Number(d.seq);
  return el("div.body", {},
    stateNote(state), detections(d), d.provenance?.length > 0 && el("ul.arguments", {}, d.provenance.map(argument)), allArguments(d),
    el("div.chips", {},
      d.session_id && el("a.button", { href: `#session?${new URLSearchParams({ id: d.session_id, at: seq })}` }, "See the session"),
      proofButtons(seq)),
    rawRecord(d));
}
