import { call } from "./api.js";
import { chart, when } from "./chart.js";
import { argument, detections, rawRecord, verdict } from "./decision.js";
import { actions, count, el, empty, loader, outside, show, whenSettled } from "./dom.js";

const pageSize = 50;

const choices = {
  action: [["", "Any"], ["flag,ask,block", "All but allow"], ...actions.map((action) => [action, action])],
  stage: [["", "Any"], ...["input", "context", "output", "tool", "policy"].map((stage) => [stage, stage])],
  from: [["", "Any time"], ["15m", "Last 15 minutes"], ["1h", "Last hour"], ["24h", "Last day"], ["7d", "Last week"]],
};

const labels = { action: "Verdict", stage: "Stage", from: "Time", tool: "Tool", rule: "Rule", session: "Session" };

/** @param {URLSearchParams} query The filters, which the address keeps. */
export function ledgerView(query) {
  const overview = el("section.card", { "aria-label": "Decisions over time" });
  const list = el("section.card.records", { "aria-label": "Decisions" });
  const form = el("form.filters", { role: "search", submit: (event) => event.preventDefault(), input: whenSettled(refresh) },
    Object.keys(labels).map((name) => filter(name, query.get(name) ?? "")),
    el("button", { click: refresh }, "Refresh"));
  const filters = () => new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()).map(([name, value]) => [name, value.trim()]));
  const loadOverview = loader(overview, async (signal) => {
    const summary = await call(`v1/ledger/summary?${filters()}`, { signal });
    return summary.buckets.length > 0 && chart(summary);
  });
  const loadList = loader(list, (signal) => page(filters(), signal));
  function refresh() {
    if (form.isConnected) history.replaceState(null, "", `#ledger?${filters()}`);
    loadOverview();
    loadList();
  }
  refresh();
  return [el("div.title", {}, el("h1", {}, "Ledger"), verification()), form, overview, list];
}

function filter(name, value) {
  const control = name in choices
    ? el("select", { name }, choices[name].map(([option, words]) => el("option", { value: option, selected: option === value }, words)))
    : el("input", { name, value, type: "search", autocomplete: "off", spellcheck: "false" });
  return el("label", {}, el("span.label", {}, labels[name]), control);
}

function verification() {
  const status = el("div.verification", { role: "status" }, el("span.muted", {}, "Verifying…"));
  const load = loader(status, async (signal) => {
    const report = await call("v1/ledger/verification", { signal });
    if (!report.verified) {
      const { seq, problem, replaced } = report.fault;
      return el("p.failure", {}, el("strong", {}, replaced ? "Not verified: " : "Tampered with: "), seq >= 0 && `record ${seq} `, outside(problem));
    }
    return [el("span.badge.allow", {}, "verified"), el("span.muted", {},
      `${count(report.records - report.uncovered, "record")} under the signed checkpoint`, report.pruned > 0 && `, after ${report.pruned.toLocaleString("en")} pruned`,
      report.restart && `, since a restart at ${when(report.restart.timestamp)} that an operator acknowledged`)];
  });
  load();
  return status;
}

async function page(filters, signal) {
  const query = new URLSearchParams({ action: actions.join(), ...Object.fromEntries(filters), limit: pageSize });
  const { records, next_before } = await call(`v1/ledger/records?${query}`, { signal });
  if (records.length === 0 && next_before === null) {
    if (filters.has("before")) return el("p.muted", {}, "There are no older ones.");
    if (filters.size > 0) return empty("No decision matches", el("p", {}, "Loosen the filters."));
    return empty("No decisions yet", el("p", {}, "They appear here once an application calls ", el("code", {}, "POST /v1/scan"), " or opens a session."));
  }
  const older = el("div.older", { tabindex: -1 });
  const further = new URLSearchParams({ ...Object.fromEntries(filters), before: next_before });
  const loadOlder = loader(older, (olderSignal) => page(further, olderSignal));
  if (next_before !== null) show(older, el("button", { type: "button", click: () => loadOlder().then(() => older.focus({ preventScroll: true })) }, "Older"));
  return [records.map(row), older];
}

function row(d) {
  const details = el("details.record", { toggle: () => details.open && details.children.length === 1 && details.append(body(d)) },
    el("summary", {},
      el("time.muted", { datetime: d.timestamp }, when(d.timestamp)), el("span", {}, verdict(d)),
      el("strong", {}, outside(d.tool_name || d.stage)), el("span.reason", {}, outside(d.detections?.[0]?.reason))));
  return details;
}

/** JSON in which no character can hide or steer a terminal. */
function asciiJSON(value) {
  return JSON.stringify(value, null, 2).replace(/[^\n -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function body(d) {
  const outcome = el("span");
  const prove = loader(outcome, async (signal) => {
    const proof = asciiJSON(await call(`v1/ledger/records/${Number(d.seq)}/proof`, { signal }));
    const href = URL.createObjectURL(new Blob([proof], { type: "application/json" }));
    el("a", { href, download: `proof-${Number(d.seq)}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return el("span.muted", {}, "Check it with ", el("code", {}, "vouchgate audit verify --proof"));
  });
  return el("div.body", {},
    detections(d), d.provenance?.length > 0 && el("ul.arguments", {}, d.provenance.map(argument)),
    el("div.chips", {},
      d.session_id && el("a.button", { href: `#session?${new URLSearchParams({ id: d.session_id })}` }, "See the session"),
      el("button", { type: "button", click: prove }, `Save a proof of record ${d.seq}`), outcome),
    rawRecord(d));
}
