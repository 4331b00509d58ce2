// The open questions. New ones come last and ended ones keep their room, so no button moves under the pointer.
import { call } from "./api.js";
import { when } from "./chart.js";
import { count, el, empty, outside, show } from "./dom.js";
import { fact } from "./record.js";
import { lookAgain, watchQuestions } from "./waiting.js";

/** @param {URLSearchParams} _query @param {import("./place.js").Place} place @param {{may_answer: boolean}} settings */
export function questionsView(_query, place, { may_answer: mayAnswer }) {
  /** By name and time, since a call that is asked about again has the same name. @type {Map<string, Card>} */
  const cards = new Map();
  const list = el("ol.questions", { "aria-label": "Questions", "aria-busy": "true" });
  const nothing = el("div.card", { hidden: true },
    empty("No question is open", el("p", {}, "A call that needs a person's yes appears here, and waits for an hour.")));
  const foot = el("div");

  function update(page, error) {
    list.removeAttribute("aria-busy");
    if (error) return void show(foot, el("p.failure", { role: "alert" }, "This list may be out of date. ", outside(error.message)));
    const listed = new Map(page.questions.map((q) => [`${q.name} ${q.asked_at}`, q]));
    for (const [key, question] of listed) {
      if (!cards.has(key)) cards.set(key, new Card(question, mayAnswer, list));
    }
    const unlisted = page.total - listed.size;
    const listedFrom = unlisted > 0 ? Date.parse(page.questions[0]?.asked_at) : 0;
    for (const [key, card] of cards) {
      if (listed.has(key) || card.asked > listedFrom) card.setOpen(listed.has(key));
    }
    nothing.hidden = cards.size > 0;
    show(foot, unlisted > 0 && el("p.note.neutral", {}, `The service lists only the latest, and leaves out ${count(unlisted, "older question")}. Those follow as these are answered.`));
  }

  function refresh() {
    place.save();
    for (const [key, card] of cards) {
      if (card.hasEnded && cards.delete(key)) card.element.remove();
    }
    place.restore(lookAgain());
  }

  place.restore(watchQuestions(update));
  return [
    el("div.title", {}, el("h1", {}, "Questions"), el("button", { type: "button", click: refresh }, "Refresh")),
    el("p.lead", {}, "Calls that wait for a person. New ones appear at the end, and Refresh clears away those that have ended."),
    !mayAnswer && el("p.note.neutral", {}, "This token may read questions, but not answer them. To answer, sign in with one from ",
      el("code", {}, "VOUCHGATE_ANSWER_TOKEN_NAME"), ", or run ", el("code", {}, "vouchgate approve"), " on the service's machine."),
    list, nothing, foot,
  ];
}

const endings = {
  approved: ["allow", "Approved. Tell the agent to make the call again."],
  declined: ["block", "Declined."],
};

class Card {
  /** "open", "sending", "gone" if the list has lost it, or "answered" from here. */
  #state = "open";
  #outcome = el("div", { role: "status", tabindex: -1 });

  constructor(q, mayAnswer, list) {
    this.name = q.name;
    this.asked = Date.parse(q.asked_at);
    this.buttons = el("div.chips", { role: "group", "aria-label": `Answer ${q.name}` }, mayAnswer ? [
      el("button.primary", { type: "button", click: () => this.#send("approve") }, "Approve"),
      el("button", { type: "button", click: () => this.#send("decline") }, "Decline"),
    ] : el("span.origin.ask", {}, "Waits for an answer."));
    this.element = list.appendChild(el("li.card.question.ask", { "data-place": q.name },
      el("div.headline", {}, el("strong", {}, outside(q.tool_name)), el("code.muted", {}, outside(q.name)), el("time.muted", { datetime: q.asked_at }, when(q.asked_at))),
      el("p.facts", {}, fact("caller", q.caller), el("a", { href: `#session?${new URLSearchParams({ id: q.session_id })}` }, fact("session", q.session_id))),
      el("p.evidence", {}, outside(q.text)),
      el("div.answer", {}, this.buttons, this.#outcome)));
  }

  get hasEnded() {
    return this.#state === "gone" || this.#state === "answered";
  }

  /** Follows the list. A question comes back to it if somebody's answer could not be recorded. */
  setOpen(open) {
    if (open && this.#state === "gone") this.#become("open");
    if (!open && this.#state === "open") this.#become("gone", "neutral", "No longer open: it was answered elsewhere, or has expired.");
  }

  async #send(answer) {
    if (this.#state !== "open") return;
    this.#become("sending");
    try {
      const taken = await call(`v1/questions/${encodeURIComponent(this.name)}`, { body: { answer } });
      this.#become("answered", ...endings[taken.answer]);
    } catch (error) {
      if (error.status === 401) return;
      this.#become(error.status === 404 || error.code === "still_refused" ? "answered" : "open", "block", error.message);
    }
    if (!this.element.isConnected) return;
    this.#outcome.focus({ preventScroll: true });
    lookAgain();
  }

  #become(state, tone, words) {
    this.#state = state;
    this.buttons.hidden = this.hasEnded;
    this.element.classList.toggle("ask", !this.hasEnded);
    this.element.ariaBusy = state === "sending" ? "true" : null;
    show(this.#outcome, words && el(`span.origin.${tone}`, {}, outside(words)));
  }
}
