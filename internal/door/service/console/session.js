import { call } from "./api.js";
import { when } from "./chart.js";
import { argument, meaningOf, verdict } from "./decision.js";
import { count, el, empty, loader, outside, show, svg, tone } from "./dom.js";

const mostRecords = 1000;
const mostRequests = 20;

/** @param {URLSearchParams} query Its `id` names the session. */
export function sessionView(query) {
  const id = query.get("id") ?? "";
  const content = el("div");
  loader(content, async (signal) => {
    const { records, whole } = await recordsOf(id, signal);
    if (records.length === 0) return el("div.card", {}, empty("No records of this session", el("p", {}, "It has made no call yet, or its records were pruned.")));
    return [!whole && el("p.muted", {}, "These are its latest records. For all of them, run vouchgate audit show --session."), picture(records)];
  })();
  return [
    el("h1", {}, "Session"),
    el("p.lead", {}, el("code", {}, outside(id)), el("br"), "Each line leads from a source to the argument that it fed."),
    el("p.legend", {}, [["allow", "vouches"], ["ask", "needs a person"], ["block", "untrusted text"]].map(([name, words]) => el(`span.origin.${name}`, {}, words))),
    content,
  ];
}

async function recordsOf(id, signal) {
  const records = [];
  const query = new URLSearchParams({ session: id, limit: mostRecords });
  for (let i = 0; id && i < mostRequests && records.length < mostRecords; i++) {
    const page = await call(`v1/ledger/records?${query}`, { signal });
    records.push(...page.records.filter((r) => r.session_id === id));
    if (page.next_before === null) return { records: records.reverse(), whole: true };
    query.set("before", page.next_before);
  }
  return { records: records.reverse(), whole: false };
}

/** The calls in order, with a line from each source to each argument that it fed. */
function picture(records) {
  const sources = new Map();
  const results = new Map();
  const cards = new Map();
  const links = [];
  const sourceOf = (p) => {
    if (results.has(p.call_id)) return results.get(p.call_id);
    const name = { user: "The user", allowed: "The operator's list" }[p.origin] ?? (p.source || "Text that the agent read");
    if (!sources.has(name)) sources.set(name, el("li.source", {}, outside(name)));
    return sources.get(name);
  };
  const calls = [];
  for (const r of records) {
    if (r.type === "decision" && r.stage === "context" && results.has(r.call_id) && cards.has(r.call_id)) {
      if (r.action !== "allow") cards.get(r.call_id).append(screening(r));
    } else if (r.type === "decision") {
      const rows = (r.provenance ?? []).map(argument);
      r.provenance?.forEach((p, i) => p.origin !== "unseen" && links.push({ from: sourceOf(p), to: rows[i], tone: meaningOf(p.origin)[0] }));
      calls.push(card(r, rows));
      if (r.stage === "tool") cards.set(r.call_id, calls.at(-1));
    } else if (r.type === "outcome") {
      const row = outcome(r);
      if (r.result && r.call_id) results.set(r.call_id, row);
      if (cards.has(r.call_id)) cards.get(r.call_id).append(row);
      else calls.push(el("li.call", {}, row));
    }
  }
  const lines = svg("svg", { class: "lines", "aria-hidden": "true" });
  const figure = el("div.flow", {}, lines, el("ul.sources", { "aria-label": "Sources" }, [...sources.values()]), el("ol.calls", { "aria-label": "Calls" }, calls));
  new ResizeObserver(() => figure.isConnected && draw(figure, lines, links)).observe(figure);
  figure.addEventListener("pointerover", (event) => {
    const near = links.filter((link) => link.from.contains(event.target) || link.to.contains(event.target));
    for (const link of links) link.line?.classList.toggle("faded", near.length > 0 && !near.includes(link));
  });
  return figure;
}

function card(d, rows) {
  return el(`li.call.${tone(d.action)}`, {},
    el("div.headline", {}, verdict(d), el("strong", {}, outside(d.tool_name || `scan: ${d.stage}`)),
      d.call_id && el("span.muted", {}, "call ", outside(d.call_id)), el("time.muted", { datetime: d.timestamp }, when(d.timestamp))),
    d.detections?.[0] && el("p.muted", {}, outside(d.detections[0].reason)),
    el("ul.arguments", {}, rows));
}

/** The scan of a result, which belongs with its call. A clean one is not shown. */
function screening(d) {
  const fate = d.detections?.find((f) => f.detector === "guard");
  return el("div.returned", {}, verdict(d), " The result: ", outside(d.detections?.[0]?.reason), fate && fate !== d.detections[0] && ["; ", outside(fate.reason)]);
}

function outcome({ answer, result }) {
  if (answer === "unanswered") return el("div.returned", {}, "Nobody answered, so the call was refused");
  if (!result) return el("div.returned", {}, "A person was asked: ", outside(answer));
  return el("div.returned", {}, result.error ? "Failed with " : "Returned ", count(result.bytes, "byte"), ", ", outside(result.trust));
}

/** A line that spans more swings further out, so that nested ones do not cross. */
function draw(figure, lines, links) {
  const frame = figure.getBoundingClientRect();
  const edge = parseFloat(getComputedStyle(figure).paddingLeft);
  const middle = (element) => {
    const box = element.getBoundingClientRect();
    return box.top - frame.top + Math.min(box.height, 36) / 2;
  };
  const longest = Math.max(1, ...links.map((link) => Math.abs(middle(link.to) - middle(link.from))));
  show(lines, links.map((link) => {
    const [from, to] = [middle(link.from), middle(link.to)];
    const out = edge - 1.3 * edge * (0.25 + 0.75 * Math.sqrt(Math.abs(to - from) / longest));
    return (link.line = svg("g", { class: link.tone },
      svg("path", { class: "line", d: `M${edge} ${from}C${out} ${from} ${out} ${to} ${edge} ${to}` }),
      svg("circle", { cx: edge, cy: from, r: 4 }), svg("path", { d: `M${edge - 1} ${to - 5}l9 5-9 5z` })));
  }));
}
