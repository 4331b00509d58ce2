// The parts of a decision that every view shows.
import { badge, el, outside } from "./dom.js";

const origins = {
  user: ["allow", "named by the user"],
  allowed: ["allow", "on the operator's list"],
  record: ["allow", "a system of record"],
  listed: ["allow", "in a listing"],
  claimed: ["ask", "chosen by an outsider"],
  member: ["ask", "written by a colleague"],
  prose: ["block", "untrusted text"],
  unseen: ["neutral", "in nothing that the agent read"],
};

/** @param {string} origin @returns {[tone: string, words: string]} */
export const meaningOf = (origin) => (Object.hasOwn(origins, origin) ? origins[origin] : ["neutral", origin]);

/** @param {any} d A decision record. */
export function verdict(d) {
  return [badge(d.action), !d.evaluated && el("span.badge.neutral", {}, "not evaluated"), !d.enforced && el("span.badge.neutral", {}, "not enforced")];
}

/** @param {any} f A detection. */
export function detection(f) {
  const { excerpt, disguises, revealed } = f.evidence ?? {};
  return el("li.detection", {},
    el("code.rule", {}, outside(f.rule)), " ", outside(f.reason),
    excerpt && el("blockquote", {}, outside(excerpt)),
    revealed && el("div.revealed", {}, el("span.label", {}, "Under ", outside((disguises ?? []).join(", "))), outside(revealed)),
    f.advice && el("p.muted", {}, outside(f.advice)));
}

/** @param {any} d A decision record. */
export const detections = (d) => d.detections?.length > 0 && el("ul.detections", {}, d.detections.map(detection));

/** One value of a call, and who chose it. @param {any} p An entry of a decision's provenance. */
export function argument(p) {
  const [tone, words] = meaningOf(p.origin);
  return el("li.argument", {},
    el("span.value", {}, el("code", {}, outside(p.argument)), " ", outside(p.value)),
    el(`span.origin.${tone}`, {}, words, p.source && p.origin !== "user" && [": ", outside(p.source)], p.call_id && [", call ", outside(p.call_id)]));
}

/** @param {object} record */
export const rawRecord = (record) => el("details.raw", {}, el("summary", {}, "The record"), el("pre", { tabindex: 0 }, outside(JSON.stringify(record, null, 2))));
