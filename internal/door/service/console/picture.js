// A session's calls in order, with a line from each source to each argument that it fed.
import { when } from "./chart.js";
import { argument, detections, meaningOf, rawRecord, verdict } from "./decision.js";
import { count, disclosure, el, outside, setOpen, tone } from "./dom.js";
import { stateBadge, stateNote } from "./integrity.js";
import { drawLines } from "./lines.js";
import { allArguments, decisionKey, drawSafely, subject } from "./record.js";
import { hasRemedies, remedies } from "./remedies.js";

/**
 * @param {import("./record.js").Entry[]} entries Oldest first.
 * @param {number | null} at The record whose card is marked and open.
 */
export function picture(entries, at) {
  const flow = new Flow();
  for (const entry of entries) {
    const card = drawSafely(entry, "li.call", () => flow.add(entry));
    if (!card.parentNode) flow.calls.append(card);
    if (entry.record.seq === at) choose(card);
  }
  const figure = el("div.flow", {}, flow.sources, flow.calls);
  drawLines(figure, flow.links);
  return figure;
}

function choose(card) {
  card.classList.add("chosen");
  card.ariaCurrent = "true";
  const details = card.querySelector("details");
  if (details) setOpen(details, true);
}

// Ids repeat: some callers count afresh each turn, and so does each gateway of a shared session.
// So a call is known by its id and its tool, which a record gives as the source "tool:NAME".
const callKey = (id, source) => JSON.stringify([id, source]);
const keyOfCall = (r) => callKey(r.call_id, `tool:${r.tool_name}`);

class Flow {
  sources = el("ul.sources", { "aria-label": "Sources" });
  calls = el("ol.calls", { "aria-label": "Calls" });
  links = [];
  #boxes = new Map();
  /** Cards by decisionKey, and by callKey those that have no result yet. */
  #decided = new Map();
  #awaiting = new Map();
  /** The results so far: all by callKey, and the latest by id alone. */
  #results = new Map();
  #latestResult = new Map();

  /** Takes in a record, and returns the card that shows it. */
  add(entry) {
    if (entry.record.type === "outcome") return this.#addOutcome(entry);
    return this.#addScreening(entry) ?? this.#addDecision(entry);
  }

  #addDecision(entry) {
    const d = entry.record;
    const rows = (d.provenance ?? []).map(argument);
    const made = card(entry, rows);
    d.provenance?.forEach((p, i) => p.origin !== "unseen" && this.links.push({ from: this.#sourceOf(p), to: rows[i], tone: meaningOf(p.origin)[0] }));
    if (d.stage === "tool") {
      this.#decided.set(decisionKey(d), made);
      if (d.action !== "block" || !d.enforced) this.#awaiting.set(keyOfCall(d), made);
    }
    return made;
  }

  #addOutcome(entry) {
    const r = entry.record;
    const key = keyOfCall(r);
    const row = outcome(entry);
    // A hook of release 0.1 left the decision's id out of a result.
    const owner = (r.decision_id ? this.#decided.get(decisionKey(r)) : this.#awaiting.get(key)) ?? cardWithNoDecision(r);
    owner.append(row);
    if (r.result && r.call_id) {
      this.#awaiting.delete(key);
      if (!this.#results.has(key)) this.#results.set(key, []);
      this.#results.get(key).push(row);
      this.#latestResult.set(r.call_id, row);
    }
    return owner;
  }

  /** Puts the scan of a result with its call. It returns null for any other record. */
  #addScreening(entry) {
    const d = entry.record;
    if (d.stage !== "context") return null;
    const source = d.detections?.find((f) => f.evidence?.source)?.evidence.source;
    const result = source ? this.#results.get(callKey(d.call_id, source))?.at(-1) : this.#latestResult.get(d.call_id);
    if (!result) return null;
    if (d.action !== "allow" || entry.state === "altered") result.parentNode.append(screening(entry));
    return result.parentNode;
  }

  /** The result that supplied a value or, where the records do not single one out, a box that says so. */
  #sourceOf(p) {
    if (p.origin === "user") return this.#box("The user"); // an approval names a call too
    if (p.origin === "allowed") return this.#box("The operator's list");
    const name = p.source || "Text that the agent read";
    if (!p.call_id) return this.#box(name);
    const results = this.#results.get(callKey(p.call_id, p.source)) ?? [];
    if (results.length === 1) return results[0];
    if (results.length === 0) return this.#box(`${name}, call ${p.call_id}, whose result is not shown here`);
    return this.#box(`${name}, one of several calls with the id ${p.call_id}`);
  }

  #box(name) {
    if (!this.#boxes.has(name)) this.#boxes.set(name, this.sources.appendChild(el("li.source", {}, outside(name))));
    return this.#boxes.get(name);
  }
}

const label = (r, name) => [
  el("strong", {}, outside(name)),
  r.call_id && el("span.muted", {}, "call ", outside(r.call_id)),
  el("time.muted", { datetime: r.timestamp }, when(r.timestamp)),
];

function card(entry, rows) {
  const { record: d, state } = entry;
  const what = subject(d);
  const hasRow = d.provenance?.some((p) => p.argument === what?.name && p.value === what?.value);
  const more = () => drawSafely(entry, "div", () => el("div", {}, stateNote(state), allArguments(d), detections(d), remedies(entry), rawRecord(d)));
  const contents = d.stage === "tool" ? "Arguments" : "Findings";
  return el(`li.call.${tone(d.action)}`, {},
    el("div.headline", {}, verdict(d), stateBadge(state), label(d, d.tool_name || `scan: ${d.stage}`)),
    what && !hasRow && el("p.subject", {}, el("code", {}, outside(what.name)), " ", outside(what.value)),
    d.detections?.[0] && el("p.muted", {}, outside(d.detections[0].reason)),
    el("ul.arguments", {}, rows),
    disclosure("details.more", Number(d.seq), hasRemedies(entry) ? `${contents} and remedies` : contents, more));
}

const cardWithNoDecision = (r) => el("li.call", {}, el("div.headline", {}, el("span.badge.neutral", {}, "no decision shown"), label(r, r.tool_name)));

function screening({ record: d, state }) {
  const fate = d.detections?.find((f) => f.detector === "guard");
  return el("div.returned", {}, verdict(d), stateBadge(state), " The result: ", outside(d.detections?.[0]?.reason ?? "nothing found"),
    fate && fate !== d.detections[0] && ["; ", outside(fate.reason)]);
}

function outcome({ record: { answer, answered_by: by, result }, state }) {
  const row = (...words) => el("div.returned", {}, words, " ", stateBadge(state));
  if (answer === "unanswered") return row("Nobody answered, so the call was refused");
  if (!result) return row("A person was asked: ", outside(answer), by && [" by ", outside(by)]);
  return row(result.error ? "Failed with " : "Returned ", count(result.bytes, "byte"), ", ", outside(result.trust));
}
