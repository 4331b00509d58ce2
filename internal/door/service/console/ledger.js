import { chart } from "./chart.js";
import { actions, el, empty, loader, show, whenSettled } from "./dom.js";
import { LedgerState } from "./integrity.js";
import { decisionKey, entriesOf } from "./record.js";
import { row } from "./row.js";

const pageSize = 50;
/** How many requests a search makes before it asks whether to look further. */
const mostRequests = 10;
/** How many rows are loaded again to return to a place. */
const mostRestored = 1000;

const choices = {
  action: [["", "Any"], ["flag,ask,block", "All but allow"], ...actions.map((action) => [action, action])],
  stage: [["", "Any"], ...["input", "context", "output", "tool", "policy"].map((stage) => [stage, stage])],
  from: [["", "Any time"], ["15m", "Last 15 minutes"], ["1h", "Last hour"], ["24h", "Last day"], ["7d", "Last week"]],
};

const labels = { action: "Verdict", stage: "Stage", from: "Time", tool: "Tool", rule: "Rule", session: "Session" };

/** @param {URLSearchParams} query The filters, which the address keeps. @param {import("./place.js").Place} place */
export function ledgerView(query, place) {
  const state = new LedgerState();
  const overview = el("section.card", { "aria-label": "Decisions over time" });
  const list = el("section.card.records", { "aria-label": "Decisions" });
  const form = el("form.filters", { role: "search", submit: refresh, input: whenSettled(applyFilters) },
    Object.keys(labels).map((name) => filter(name, query.get(name) ?? "")),
    el("button", {}, "Refresh"));
  const filters = () => new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()).map(([name, value]) => [name, value.trim()]));
  const loadOverview = loader(overview, async (signal) => {
    const summary = await state.read(`v1/ledger/summary?${filters()}`, signal);
    return summary.buckets.length > 0 && chart(summary);
  });
  const loadList = loader(list, (signal) => decisions(new Search(filters(), state), place, list, signal));
  const load = () => place.restore(Promise.all([loadOverview(), loadList()]));
  function applyFilters() {
    if (!form.isConnected) return;
    history.replaceState(history.state, "", `#ledger?${filters()}`);
    place.save();
    place.keep({ readDownTo: null });
    load();
  }
  function refresh(event) {
    event.preventDefault();
    place.save();
    state.verify();
    load();
  }
  state.verify();
  load();
  return [el("div.title", {}, el("h1", {}, "Ledger"), state.element), form, overview, list];
}

function filter(name, value) {
  // An address may hold a value that is not offered, and to drop it would select everything.
  const options = () => (choices[name].some(([option]) => option === value) ? choices[name] : [...choices[name], [value, value]]);
  const control = name in choices
    ? el("select", { name }, options().map(([option, words]) => el("option", { value: option, selected: option === value }, words)))
    : el("input", { name, value, type: "search", placeholder: "Starts with", autocomplete: "off", spellcheck: "false" });
  return el("label", {}, el("span.label", {}, labels[name]), control);
}

/** Reads the decisions that match, newest first. */
class Search {
  /** Where to go on. It is null once the oldest record has been looked at. */
  before = Infinity;
  /** Set once a fault or a restart was met, after which no rows need not mean no decisions. */
  incomplete = false;
  /** An answer is newer than its question, so it may come a page sooner. */
  #answers = new Map();

  /** @param {URLSearchParams} filters @param {LedgerState} state */
  constructor(filters, state) {
    this.filters = filters;
    this.state = state;
  }

  /** Returns the next rows. A request looks at only so many records, so several may find none. */
  async next(signal, onEmptyPage) {
    for (let i = 0; i < mostRequests && this.before !== null; i++) {
      if (i > 0) onEmptyPage();
      const query = new URLSearchParams({ action: actions.join(), ...Object.fromEntries(this.filters), limit: pageSize, answers: true });
      if (!this.filters.has("action")) query.set("allowances", true);
      if (this.before < Infinity) query.set("before", this.before);
      const page = await this.state.read(`v1/ledger/records?${query}`, signal);
      this.before = page.next_before;
      this.incomplete ||= Boolean(page.integrity.fault ?? page.integrity.restart);
      const rows = entriesOf(page).flatMap((entry) => this.#take(entry));
      if (rows.length > 0) return rows;
    }
    return [];
  }

  #take(entry) {
    const key = decisionKey(entry.record);
    const answer = this.#answers.get(key);
    if (entry.record.type === "outcome") {
      this.#answers.set(key, answer ?? entry); // the latest stands: a code may approve what went unanswered
      return [];
    }
    this.#answers.delete(key);
    return [row(entry, answer)];
  }
}

/** The rows, as far down as the reader had come, and a way to older ones. */
async function decisions(search, place, list, signal) {
  const position = () => `record ${search.before.toLocaleString("en")}`;
  const showProgress = (where) => () => show(where, el("p.muted", { role: "status" }, `Looking before ${position()}…`));
  const rows = el("div", {}, await search.next(signal, showProgress(list)));
  let found = rows.children.length;
  while (found > 0 && search.before > (place.kept.readDownTo ?? Infinity) && rows.children.length < mostRestored) {
    const older = await search.next(signal, () => {});
    rows.append(...older);
    found = older.length;
  }

  const foot = el("div.older", { tabindex: -1 });
  const loadOlder = loader(foot, async (olderSignal) => {
    const older = await search.next(olderSignal, showProgress(foot));
    rows.append(...older);
    if (foot.isConnected) place.keep({ readDownTo: search.before ?? 0 });
    return footer(older.length);
  });
  const button = (words) => el("button", { type: "button", click: () => loadOlder().then(() => foot.focus({ preventScroll: true })) }, words);
  function footer(added) {
    if (added > 0) return search.before !== null && button("Older");
    if (search.before !== null) return [el("p.muted", {}, `No ${rows.hasChildNodes() ? "other " : ""}match as far back as ${position()}.`), button("Look further")];
    return rows.hasChildNodes() ? el("p.muted", {}, "There are no older ones.") : nothingFound(search);
  }
  return [rows, show(foot, footer(found))];
}

function nothingFound({ filters, incomplete }) {
  if (filters.size > 0) return empty("No decision matches", el("p", {}, "Loosen the filters. Tool, rule and session match the start of a name."));
  if (incomplete) return empty("No decisions in this ledger", el("p", {}, "There may have been some before: see its state above."));
  return empty("No decisions yet", el("p", {}, "They appear here once an application calls ", el("code", {}, "POST /v1/scan"), " or opens a session."));
}
