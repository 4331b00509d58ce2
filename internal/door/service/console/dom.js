// Every string reaches the page as a text node, and none is ever parsed as markup.

/** @typedef {Node | string | false | null | undefined | Child[]} Child */

/**
 * Fills an element. A function is a listener, and `style` sets properties one by one,
 * which the content security policy allows.
 * @template {Element} T
 * @param {T} element @param {Record<string, any>} attributes @param {Child[]} children
 * @returns {T}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return show(element, children);
}

/**
 * Replaces what an element holds.
 * @template {Element} T
 * @param {T} element @param {Child[]} children
 * @returns {T}
 */
export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** @param {string} tag A name, and classes after dots. @param {Record<string, any>} attributes @param {Child[]} children */
export function el(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  return fill(document.createElement(name), { class: classes.join(" ") || null, ...attributes }, children);
}

/** @param {string} name @param {Record<string, any>} attributes @param {Child[]} children */
export function svg(name, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

// Controls, and what hides or reorders text. Joiners and emoji selectors are spelling.
const unseen = /((?:(?!\n|\t|\u200c|\u200d|\ufe0f)[\p{Cc}\p{Cf}\p{Variation_Selector}])+)/u;

/** Text from outside, with its invisible characters made visible. @param {string} text */
export function outside(text) {
  const parts = String(text ?? "").replaceAll("\r\n", "\n").split(unseen).map((part, i) => {
    if (i % 2 === 0) return part;
    const points = [...part];
    const first = "U+" + points[0].codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return el("span.unseen", {}, points.length > 1 ? `${points.length} invisible` : first);
  });
  return el("bdi", {}, parts);
}

export const actions = ["allow", "flag", "ask", "block"];

/** A class name for an action. One that is not understood counts as block. @param {string} action */
export const tone = (action) => (actions.includes(action) ? action : "block");

/** @param {string} action */
export const badge = (action) => el(`span.badge.${tone(action)}`, {}, action);

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} title @param {Child[]} rest */
export const empty = (title, ...rest) => el("div.empty", {}, el("strong", {}, title), rest);

/**
 * A <details> that is filled when it is first opened.
 * @param {string} tag @param {number} place Names it to place.js. @param {Child} summary @param {() => Node} content
 */
export function disclosure(tag, place, summary, content) {
  const toggle = () => details.open && details.children.length === 1 && details.append(content());
  const details = el(tag, { "data-place": place, toggle }, el("summary", {}, summary));
  return details;
}

/** Fills a disclosure at once, so that the page can be scrolled by its true size. @param {HTMLDetailsElement} details @param {boolean} open */
export function setOpen(details, open) {
  details.open = open;
  details.dispatchEvent(new Event("toggle"));
}

/** @param {Error} error @param {() => void} retry */
export function failure(error, retry) {
  return el("div.failure", { role: "alert" }, el("p", {}, outside(error.message)), el("button", { type: "button", click: retry }, "Try again"));
}

/**
 * Returns a function that loads and draws into an element. A later call cancels an
 * earlier one, and a failure is shown with a way to try again.
 * @param {Element} element @param {(signal: AbortSignal) => Promise<Child>} draw
 */
export function loader(element, draw) {
  let latest;
  return async function load() {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    element.setAttribute("aria-busy", "true");
    const content = await draw(signal).catch((error) => failure(error, load));
    if (signal.aborted) return;
    show(element, content).removeAttribute("aria-busy");
  };
}

/** @param {() => void} work @param {number} [delay] */
export function whenSettled(work, delay = 250) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, delay);
  };
}
