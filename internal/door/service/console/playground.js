import { call } from "./api.js";
import { detections, rawRecord, verdict } from "./decision.js";
import { el, empty, loader, outside, tone, whenSettled } from "./dom.js";
import { examples } from "./examples.js";

const stages = { input: "Prompt", context: "Document", output: "Answer" };

const meanings = {
  allow: "Nothing strong enough was found. That is no proof: rewording can beat a scanner.",
  flag: "It goes ahead, marked.",
  block: "It does not go ahead.",
};

/** What was typed, kept while another view is open. */
const draft = { ...examples[0] };

/** @param {URLSearchParams} _query @param {{flag_at: number, block_at: number}} settings */
export function playgroundView(_query, settings) {
  const result = el("section.card.result", { "aria-label": "Verdict" });
  const announcement = el("p.for-readers", { role: "status" });
  const scan = loader(result, async (signal) => {
    const { text, stage } = draft;
    if (text === "") return empty("Nothing to scan yet", el("p", {}, "Type or paste a text, or pick an example."));
    const d = await call("console/api/scan", { body: { text, stage }, signal });
    announcement.textContent = `${d.action}, risk ${d.risk_score.toFixed(2)}`;
    return explain(text, d, settings);
  });
  const scanSoon = whenSettled(scan);
  const input = el("textarea", { id: "text", rows: 11, spellcheck: "false", dir: "auto", input: () => { draft.text = input.value; scanSoon(); } });
  const radios = Object.keys(stages).map((stage) => el("input", { type: "radio", name: "stage", value: stage, change: () => { draft.stage = stage; scan(); } }));
  const use = ({ text, stage }) => {
    Object.assign(draft, { text, stage });
    input.value = text;
    for (const radio of radios) radio.checked = radio.value === stage;
    scan();
  };
  use(draft);
  return [
    el("h1", {}, "Playground"),
    el("p.lead", {}, "See what the scanner makes of a text. Nothing here is recorded."),
    el("div.columns", {},
      el("section.card", { "aria-label": "Text" },
        el("fieldset.segments", {}, el("legend.for-readers", {}, "The text is a"), radios.map((radio) => el("label", {}, radio, stages[radio.value]))),
        el("label.for-readers", { for: "text" }, "Text to scan"), input,
        el("h2", {}, "Examples"),
        el("div.chips", {}, examples.map((example) => el("button", { type: "button", click: () => use(example) }, example.name)))),
      result),
    announcement,
  ];
}

function explain(text, d, settings) {
  return [
    el("div.headline", {}, verdict(d), el("span.muted", {}, meanings[d.action])),
    gauge(d, settings),
    d.detections.length > 0 && [
      el("h2", {}, "Where"), el(`div.marked.${tone(d.action)}`, { tabindex: 0, dir: "auto" }, marked(text, d.detections)),
      el("h2", {}, "How it adds up"), sum(d),
      el("h2", {}, "Why"), detections(d),
    ],
    rawRecord(d),
  ];
}

const percent = (share) => `${100 * share}%`;

function gauge(d, { flag_at, block_at }) {
  const score = d.risk_score.toFixed(2);
  return el("div.gauge", { role: "img", "aria-label": `Risk ${score}. ${flag_at} flags, and ${block_at} blocks.` },
    el("span.score", {}, score),
    el("div.track", {},
      el(`div.bar.${tone(d.action)}`, { style: { width: percent(d.risk_score) } }),
      [["flag", flag_at], ["block", block_at]].map(([name, at]) => el("span.threshold", { style: { left: percent(at) } }, `${name} ${at}`))));
}

/** Offsets count UTF-8 bytes. A model's window is wide, so a rule's span shows on top of it. */
function marked(text, detections) {
  const bytes = new TextEncoder().encode(text);
  const spans = detections.filter((f) => f.evidence?.end > f.evidence?.start);
  const cuts = [...new Set([0, bytes.length, ...spans.flatMap((f) => [f.evidence.start, f.evidence.end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const piece = outside(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(cuts[i], end)));
    const over = spans.filter((f) => f.evidence.start < end && f.evidence.end > cuts[i]);
    if (over.length === 0) return piece;
    return el(over.every((f) => f.family === "learned") ? "mark.learned" : "mark", { title: over.map((f) => f.rule).join(", ") }, piece);
  });
}

const standsAlone = (f) => !f.family || f.family === "learned" || f.family === "quoted.attack" || f.detector === "leaks";

/** Draws each family's share of the noisy-OR as a step. Detections come strongest first. */
function sum(d) {
  const counted = new Set();
  let total = 0;
  const rows = [];
  const row = (f, from, to, note) => el("li", {},
    el("code", {}, outside(standsAlone(f) ? f.rule : f.family)),
    el("div.track", {}, el(`div.bar.${standsAlone(f) ? "neutral" : tone(d.action)}`, { style: { left: percent(from), width: percent(to - from) } })),
    el("span.figure", {}, note));
  for (const f of d.detections.toSorted((a, b) => standsAlone(a) - standsAlone(b))) {
    const key = standsAlone(f) ? f.rule : f.family;
    if (counted.has(key)) continue;
    counted.add(key);
    const before = total;
    if (standsAlone(f)) rows.push(row(f, 0, f.score, `${f.score.toFixed(2)} alone`));
    else rows.push(row(f, before, (total += (1 - total) * f.score), `${f.score.toFixed(2)} → ${total.toFixed(2)}`));
  }
  const apart = total > d.risk_score + 0.005;
  return [
    el("ol.sum", {}, rows),
    el("p.muted", {}, "Each family of rules takes its share of the doubt that is left. A model's score, a leak and a quotation stand alone. The highest counts.",
      apart && ` Some of these are too far apart in the text to add up, so the risk is ${d.risk_score.toFixed(2)}.`),
  ];
}
