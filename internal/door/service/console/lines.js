// The lines of a session's picture.
import { show, svg } from "./dom.js";

/**
 * Joins elements of a figure, and keeps them joined as it changes size.
 * @param {HTMLElement} figure @param {{from: Element, to: Element, tone: string}[]} links
 */
export function drawLines(figure, links) {
  const lines = svg("svg", { class: "lines", "aria-hidden": "true" });
  figure.prepend(lines);
  new ResizeObserver(() => figure.isConnected && draw(figure, lines, links)).observe(figure);
  figure.addEventListener("pointerover", (event) => {
    const near = new Set(links.filter((link) => link.from.contains(event.target) || link.to.contains(event.target)));
    for (const link of links) link.line?.classList.toggle("faded", near.size > 0 && !near.has(link));
  });
}

/** A line that spans more swings further out, so that nested ones do not cross. */
function draw(figure, lines, links) {
  const frame = figure.getBoundingClientRect();
  const edge = parseFloat(getComputedStyle(figure).paddingLeft);
  const middle = (element) => {
    const box = element.getBoundingClientRect();
    return box.top - frame.top + Math.min(box.height, 36) / 2;
  };
  const longest = links.reduce((most, link) => Math.max(most, Math.abs(middle(link.to) - middle(link.from))), 1);
  show(lines, links.map((link) => {
    const [from, to] = [middle(link.from), middle(link.to)];
    const out = edge - 1.3 * edge * (0.25 + 0.75 * Math.sqrt(Math.abs(to - from) / longest));
    return (link.line = svg("g", { class: link.tone },
      svg("path", { class: "line", d: `M${edge} ${from}C${out} ${from} ${out} ${to} ${edge} ${to}` }),
      svg("circle", { cx: edge, cy: from, r: 4 }), svg("path", { d: `M${edge - 1} ${to - 5}l9 5-9 5z` })));
  }));
}
