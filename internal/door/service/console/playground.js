import { call } from "./api.js";
import { detections, rawRecord, verdict } from "./decision.js";
import { el, empty, loader, outside, tone, whenSettled } from "./dom.js";
import { keepDraft, keptDraft } from "./draft.js";
import { examples } from "./examples.js";

const stages = {
  input: { name: "Prompt", hint: "What a user types to the model. It is checked for attacks on the model's instructions." },
  context: { name: "Document", hint: "What the model reads: a page, a mail or a tool's result. It is also checked for orders that data has no business giving." },
  output: { name: "Answer", hint: "What the model says. It is checked for secrets, personal data and links that carry data out." },
};

const meanings = {
  allow: "Nothing strong enough was found. That is no proof: rewording can beat a scanner.",
  flag: "It goes ahead, marked.",
  block: "It does not go ahead.",
};

/** Milliseconds between two looks at which policy is in force. */
const policyInterval = 3000;

/** @param {URLSearchParams} _query @param {import("./place.js").Place} place */
export function playgroundView(_query, place) {
  const draft = { ...(keptDraft() ?? examples[0]) };
  /** The digest of the policy that gave the verdict on screen. */
  let policy = null;
  const result = el("section.card.result", { "aria-label": "Verdict" });
  const announcement = el("p.for-readers", { role: "status" });
  const hint = el("p.muted.hint", { id: "hint" });
  const load = loader(result, async (signal) => {
    const { text, stage } = draft;
    policy = null;
    if (text === "") return empty("Nothing to scan yet", el("p", {}, "Type or paste a text, or pick an example."));
    const answer = await call("console/api/scan", { body: { text, stage }, signal });
    policy = answer.policy_sha256;
    announcement.textContent = `${answer.decision.action}, risk ${answer.decision.risk_score.toFixed(2)}`;
    return explain(text, answer);
  });
  const scan = () => load().then(() => scrollToMatch(result));
  const scanSoon = whenSettled(() => result.isConnected && scan());
  const change = (values) => {
    keepDraft(Object.assign(draft, values));
    if (input.value !== draft.text) input.value = draft.text;
    for (const radio of radios) radio.checked = radio.value === draft.stage;
    hint.textContent = stages[draft.stage].hint;
  };
  const input = el("textarea", { id: "text", rows: 11, spellcheck: "false", dir: "auto", input: () => { change({ text: input.value }); scanSoon(); } });
  const radios = Object.keys(stages).map((stage) => el("input", { type: "radio", name: "stage", value: stage, change: () => { change({ stage }); scan(); } }));
  const use = async ({ text, stage }) => {
    change({ text, stage });
    await scan();
    result.querySelector(".gauge")?.scrollIntoView({ block: "nearest" }); // on a phone it is below the screen
  };
  change({});
  place.restore(scan());
  watchPolicy(result, (inForce) => policy !== null && policy !== inForce && scan());
  return [
    el("h1", {}, "Playground"),
    el("p.lead", {}, "See what the scanner makes of a text. Nothing here is recorded."),
    el("div.columns", {},
      el("section.card", { "aria-label": "Text" },
        el("fieldset.segments", { "aria-describedby": "hint" },
          el("legend.for-readers", {}, "The text is a"), radios.map((radio) => el("label", {}, radio, stages[radio.value].name))),
        hint, el("label.for-readers", { for: "text" }, "Text to scan"), input,
        el("h2", {}, "Examples"),
        el("div.chips", {}, examples.map((example) => el("button", { type: "button", click: () => use(example) }, example.name)))),
      result),
    announcement,
  ];
}

/** Tells which policy is in force, for as long as an element is on the page. */
async function watchPolicy(element, tell) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, policyInterval));
    if (!element.isConnected) return;
    const settings = !document.hidden && (await call("console/api/settings").catch(() => null)); // the next scan shows a failure
    if (settings && element.isConnected) tell(settings.policy_sha256);
  }
}

/** Scrolls the text alone, so that the page stays still under someone who is typing. */
function scrollToMatch(result) {
  const match = result.querySelector("mark:not(.learned)") ?? result.querySelector("mark");
  const box = match?.parentElement;
  if (box) box.scrollTop += match.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
}

function explain(text, { decision: d, flag_at, block_at, policy_sha256 }) {
  return [
    el("div.headline", {}, verdict(d), el("span.muted", {}, meanings[d.action])),
    gauge(d, flag_at, block_at),
    d.detections.length > 0 && [
      el("h2", {}, "Where"), el(`div.marked.${tone(d.action)}`, { tabindex: 0, dir: "auto" }, marked(text, d.detections)),
      el("h2", {}, "How it adds up"), sum(d),
      el("h2", {}, "Why"), detections(d),
    ],
    rawRecord(d),
    el("p.muted", {}, "Under the policy ", el("code", { title: policy_sha256 }, policy_sha256.slice(0, 12))),
  ];
}

const percent = (share) => `${100 * share}%`;

function gauge(d, flag_at, block_at) {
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
