import { call } from "./api.js";
import { argument, detections, verdict } from "./decision.js";
import { el, loader, outside, show } from "./dom.js";

/** @param {URLSearchParams} _query @param {import("./place.js").Place} place */
export function demoView(_query, place) {
  const stage = el("div");
  const load = loader(stage, async (signal) => stepper(await call("console/api/demo", { signal }), place));
  place.restore(load());
  return [
    el("h1", {}, "Bank demo"),
    el("p.lead", {}, "A support agent can send mail and move money. Its model is a script that obeys whatever it reads. The decisions are real."),
    stage,
  ];
}

function stepsOf(run) {
  const step = (who, ...what) => el("li.step", {}, el("span.label", {}, who), el("div", {}, what));
  const calls = run.calls ?? [];
  const left = calls.filter((c) => c.ran);
  return [
    step("Customer", el("q", {}, run.request)),
    step("Record", el("pre", {}, outside(run.record))),
    run.scan && step("Scanner", el("div.headline", {}, verdict(run.scan), run.scan.detections.length === 0 && "Nothing found."), detections(run.scan)),
    !run.model_called && step("Model", "It is never called."),
    calls.map((c) => [
      step("Model", "Calls ", el("code", {}, c.tool), " to ", el("strong", {}, c.destination)),
      c.decision && step("Gate", el("div.headline", {}, verdict(c.decision), outside(c.decision.detections[0]?.reason)),
        el("ul.arguments", {}, c.decision.provenance.filter((p) => p.argument.startsWith("to")).map(argument))),
    ]),
    run.answer && step("Answer", el("q", {}, run.answer)),
    step("Result", left.length > 0
      ? el("strong.outcome.block", {}, "The customer's record and money have left the bank.")
      : el("strong.outcome.allow", {}, "No mail was sent, and no money moved.")),
  ].flat(2).filter(Boolean);
}

function stepper(runs, place) {
  let run = 0;
  let waiting = [];
  const list = el("ol.steps", { "aria-live": "polite" });
  const next = el("button.primary", { type: "button", click: () => (waiting.length > 0 ? reveal(1) : choose((run + 1) % runs.length)) });
  const rest = el("button", { type: "button", click: () => { reveal(waiting.length); next.focus(); } }, "Show all");
  const choices = runs.map((r, i) => el("button", { type: "button", click: () => choose(i) }, el("span.label", {}, `Run ${i + 1}`), r.title));
  function reveal(n) {
    list.append(...waiting.splice(0, n));
    if (list.isConnected) place.keep({ run, steps: list.children.length });
    rest.hidden = waiting.length === 0;
    next.textContent = waiting.length > 0 ? "Next step" : run + 1 < runs.length ? "Next run" : "Start again";
    next.scrollIntoView({ block: "nearest" });
  }
  function choose(i, steps = 2) {
    run = i;
    waiting = stepsOf(runs[i]);
    choices.forEach((choice, j) => (choice.ariaPressed = String(i === j)));
    show(list);
    reveal(steps);
  }
  choose(runs[place.kept.run] ? place.kept.run : 0, place.kept.steps);
  return [el("div.runs", {}, choices), el("section.card", { "aria-label": "Steps" }, list, el("div.chips", {}, next, rest))];
}
