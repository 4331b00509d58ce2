// What vouches for the records on screen.
import { call } from "./api.js";
import { when } from "./chart.js";
import { count, el, failure, outside, show } from "./dom.js";

const states = {
  pending: ["neutral", "not signed yet", "It was written with the key, and no checkpoint covers it yet."],
  unproven: ["flag", "unproven", "It was written with the key, but a fault lies between it and the signed checkpoint."],
  altered: ["block", "altered", "Believe nothing that it says."],
};

// A state that is not understood counts as the worst.
const meaningOf = (state) => (Object.hasOwn(states, state) ? states[state] : states.altered);

/** Marks a record, unless it is verified. @param {string} state */
export function stateBadge(state) {
  const [tone, name, meaning] = meaningOf(state);
  return state !== "verified" && el(`span.badge.state.${tone}`, { title: meaning }, name);
}

/** The same in a sentence. @param {string} state */
export function stateNote(state) {
  const [tone, name, meaning] = meaningOf(state);
  return state !== "verified" && el(`p.note.${tone}`, {}, `This record is ${name}. ${meaning}`);
}

/**
 * The ledger's state, for the head of a view. The whole ledger is checked apart from the pages
 * that are read, and either may come first, so it is green only while neither has found a fault.
 */
export class LedgerState {
  element = el("div.verification", { role: "status" });
  /** The whole check's report or error, or null while it runs. */
  #whole = null;
  #checking = null;
  #pageFault = null;
  #restart = null;

  /** Forgets what was found, and checks the whole ledger. */
  async verify() {
    this.#checking?.abort();
    const { signal } = (this.#checking = new AbortController());
    this.#whole = this.#pageFault = null;
    this.#draw();
    const whole = await call("v1/ledger/verification", { signal }).catch((error) => ({ error }));
    if (signal.aborted) return;
    this.#whole = { ...whole, at: Date.now() };
    if (!whole.error) this.#restart = whole.restart;
    this.#draw();
  }

  /** Reads records or a summary, and shows what the service found on the way. */
  async read(path, signal) {
    const page = await call(path, { signal });
    const { fault, restart } = page.integrity;
    const isNews = (fault && !this.#pageFault) || Boolean(restart) !== Boolean(this.#restart);
    if (isNews) {
      this.#pageFault ??= fault;
      this.#restart = restart;
      this.#draw();
    }
    return page;
  }

  #draw() {
    const whole = this.#whole;
    const faults = [whole?.fault, this.#pageFault?.seq !== whole?.fault?.seq && this.#pageFault].filter(Boolean);
    this.element.ariaBusy = whole ? null : "true";
    show(this.element,
      faults.map(describeFault),
      whole?.error && failure(new Error(`The ledger was not verified. ${whole.error.message}`), () => this.verify()),
      faults.length === 0 && !whole && el("span.muted", {}, "Verifying…"),
      faults.length === 0 && whole?.verified && describeSound(whole),
      this.#restart && !faults.some((fault) => fault.replaced) && describeRestart(this.#restart)); // such a fault tells of it
  }
}

function describeFault({ seq, problem, replaced }) {
  return el("p.failure", {}, el("strong", {}, replaced ? "Not verified: " : "Tampered with: "), seq >= 0 && `record ${seq} `, outside(problem));
}

function describeSound({ records, uncovered, pruned, at }) {
  return [el("span.badge.allow", {}, "verified"), el("span.muted", {},
    `${count(records - uncovered, "record")} under the signed checkpoint`, pruned > 0 && `, after ${pruned.toLocaleString("en")} pruned`, `, as of ${when(at)}`)];
}

function describeRestart({ timestamp, cause, acknowledged, reason, set_aside }) {
  return el("p.note.flag", {},
    el("strong", {}, `This ledger replaced another on ${when(timestamp)}`), " (cause: ", outside(cause), "). Earlier records are not shown here.",
    set_aside && [" They were set aside as ", el("code", {}, outside(set_aside)), "."],
    acknowledged && [" An operator acknowledged it", reason ? [": ", outside(reason)] : "."]);
}
