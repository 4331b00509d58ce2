import { actions, count, el, svg } from "./dom.js";

/** @param {string | number} moment @param {number} [seconds] The precision that is needed. */
export function when(moment, seconds = 1) {
  const clock = seconds < 86400 ? { hour: "2-digit", minute: "2-digit", second: seconds < 60 ? "2-digit" : undefined, hourCycle: "h23" } : {};
  return new Date(moment).toLocaleString(undefined, { month: "short", day: "numeric", ...clock });
}

const totalOf = (counts) => actions.reduce((n, action) => n + (counts[action] ?? 0), 0);

/** Stacked bars of decisions over time. @param {any} summary As /v1/ledger/summary gives it. */
export function chart({ buckets, bucket_seconds, next_before, integrity }) {
  const totals = Object.fromEntries(actions.map((action) => [action, buckets.reduce((n, b) => n + (b.counts[action] ?? 0), 0)]));
  const highest = Math.max(...buckets.map((b) => totalOf(b.counts)));
  // A short history is padded on the left, so that its bars keep their width.
  const slots = Math.max(buckets.length, 30);
  const padding = slots - buckets.length;
  const first = Date.parse(buckets[0].start) - 1000 * bucket_seconds * padding;
  const bars = buckets.map(({ start, counts }, i) => {
    let top = 100;
    const words = actions.filter((action) => counts[action]).map((action) => `${counts[action]} ${action}`).join(", ");
    return svg("g", {}, svg("title", {}, `${when(start, bucket_seconds)}: ${words || "none"}`),
      actions.toReversed().filter((action) => counts[action]).map((action) => {
        const height = Math.max(2, (94 * counts[action]) / highest); // one block among thousands still shows
        return svg("rect", { class: action, x: padding + i + 0.1, width: 0.8, y: (top -= height), height });
      }));
  });
  return [
    el("dl.totals", {}, actions.map((action) => el(`div.${action}`, {}, el("dt", {}, action), el("dd", {}, totals[action].toLocaleString("en"))))),
    svg("svg", { class: "chart", viewBox: `0 0 ${slots} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `${count(totalOf(totals), "decision")} over time` }, bars),
    el("div.axis", {}, el("span", {}, when(first, bucket_seconds)), el("span", {}, `tallest bar: ${highest.toLocaleString("en")}`),
      el("span", {}, when(buckets.at(-1).start, bucket_seconds))),
    integrity.fault && !integrity.fault.replaced && el("p.note.block", {}, "These counts rest on records that do not verify."),
    next_before !== null && el("p.muted", {}, `This counts the latest records alone, from number ${next_before.toLocaleString("en")} on.`),
  ];
}
