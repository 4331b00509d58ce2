import { el, empty, loader, outside } from "./dom.js";
import { LedgerState } from "./integrity.js";
import { picture } from "./picture.js";
import { entriesOf } from "./record.js";

const mostRecords = 1000;
const mostRequests = 20;
/** How many of the ledger's records after an old call are read with it, for what became of it. */
const lookAhead = 200;

/**
 * @param {URLSearchParams} query Its `id` names the session, and `at` the record to open at.
 * @param {import("./place.js").Place} place
 */
export function sessionView(query, place) {
  const id = query.get("id") ?? "";
  const at = /^\d{1,15}$/.test(query.get("at")) ? Number(query.get("at")) : null;
  const state = new LedgerState();
  const content = el("div");
  const load = loader(content, async (signal) => {
    const { entries, whole, latest } = await readAround(state, id, at, signal);
    const note = !whole && el("p.note.neutral", {},
      latest ? "These are its latest records" : "These are its records up to the one that you chose",
      ", so a value may also have come from an earlier call. For all of them, run ", el("code", {}, "vouchgate audit show --session"), ".");
    if (entries.length > 0) return [note, picture(entries, at)];
    return note || el("div.card", {}, empty("No records of this session", el("p", {}, "It has made no call yet, or its records are no longer in this ledger.")));
  });
  function refresh() {
    place.save();
    state.verify();
    place.restore(load(), () => content.querySelector(".chosen")?.scrollIntoView({ block: "start" }));
  }
  refresh();
  return [
    el("div.title", {}, el("h1", {}, "Session"), state.element),
    el("p.lead", {}, el("code", {}, outside(id)), el("br"), "Each line leads from a source to the argument that it fed."),
    el("p.legend", {},
      [["allow", "vouches"], ["ask", "needs a person"], ["block", "untrusted text"]].map(([name, words]) => el(`span.origin.${name}`, {}, words)),
      el("button", { type: "button", click: refresh }, "Refresh")),
    content,
  ];
}

/** The latest records, unless they do not reach back to the chosen one. */
async function readAround(state, id, at, signal) {
  const latest = await read(state, id, null, signal);
  if (at === null || latest.whole || latest.entries[0]?.record.seq <= at) return { ...latest, latest: true };
  return { ...(await read(state, id, at + lookAhead, signal)), whole: false, latest: false };
}

/** Returns a session's records below a number, oldest first. */
async function read(state, id, before, signal) {
  const entries = [];
  let whole = id === "";
  for (let i = 0; !whole && i < mostRequests && entries.length < mostRecords; i++) {
    const query = new URLSearchParams({ session: id, limit: mostRecords - entries.length, ...(before !== null && { before }) });
    const page = await state.read(`v1/ledger/records?${query}`, signal);
    entries.push(...entriesOf(page).filter(({ record }) => record.session_id === id));
    before = page.next_before;
    whole = before === null;
  }
  return { entries: entries.reverse(), whole };
}
