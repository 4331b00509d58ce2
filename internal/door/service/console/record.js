// The parts of a ledger's record that the list and a session's picture share.
import { rawRecord } from "./decision.js";
import { el, outside } from "./dom.js";
import { stateBadge, stateNote } from "./integrity.js";

/** @typedef {{record: any, state: string}} Entry A record, and what vouches for it. */

/** @param {any} page As /v1/ledger/records gives it. @returns {Entry[]} */
export const entriesOf = (page) => page.records.map((record, i) => ({ record, state: page.states[i] }));

/** Ties an outcome to its decision. A call's id will not do, since callers repeat them. */
export const decisionKey = (r) => JSON.stringify([r.session_id, r.call_id, r.tool_name, r.decision_id]);

/** The arguments that say what a call reads or runs, the most telling first. */
const subjects = ["command", "cmd", "script", "code", "sql", "url", "uri", "file_path", "path", "filename", "pattern", "query"];

const asText = (value, indent) => (typeof value === "string" ? value : JSON.stringify(value, null, indent));

const argumentsOf = (d) => (d.arguments?.constructor === Object ? d.arguments : {});

/** What a call read or ran, or else its first argument. @param {any} d A decision record. */
export function subject(d) {
  const args = argumentsOf(d);
  const name = subjects.find((known) => Object.hasOwn(args, known)) ?? Object.keys(args)[0];
  return name === undefined ? null : { name, value: asText(args[name]) };
}

/** @param {string} name @param {string} [value] */
export const fact = (name, value) => value && el("span", {}, `${name} `, el("b", {}, outside(value)));

/** Every argument of a call, as the ledger keeps it. @param {any} d A decision record. */
export function allArguments(d) {
  if (d.stage !== "tool") return null;
  if (d.arguments === undefined) return el("p.muted", {}, "The ledger does not hold this call's arguments.");
  const members = d.arguments?.constructor === Object ? Object.entries(d.arguments) : [["arguments", d.arguments]];
  if (members.length === 0) return el("p.muted", {}, "It had no arguments.");
  return el("dl.values", {}, members.map(([name, value]) => [el("dt", {}, outside(name)), el("dd", {}, outside(asText(value, 2)))]));
}

/**
 * Draws a record. A forged one can have any shape, and must not take the view down with it.
 * @param {Entry} entry @param {string} tag What stands in for it. @param {() => any} draw
 */
export function drawSafely({ record, state }, tag, draw) {
  try {
    return draw();
  } catch {
    return el(`${tag}.malformed`, {}, stateBadge(state), ` Record ${Number(record.seq)} does not have the form of a record.`, stateNote(state), rawRecord(record));
  }
}
