// A view's place is kept in its entry of the browser's history, so Reload and Back return to it.
// An element with data-place can be returned to, and is opened again if it is a <details>.
import { setOpen } from "./dom.js";

history.scrollRestoration = "manual"; // the browser would scroll before the view has loaded

/** The place of the view on screen. @type {Place | null} */
let current = null;

const landmarks = () => [...document.querySelectorAll("main [data-place]")];

/** What is still being filled in, and will change the page's height. */
const filling = new Set();

/** Makes a return to a place wait for a part that loads by itself. @param {Promise<unknown>} filled */
export function waitFor(filled) {
  filling.add(filled);
  filled.finally(() => filling.delete(filled));
}

export class Place {
  /** Until a view is restored, what is on screen is not where the reader was. */
  #restored = false;
  #attempts = 0;

  constructor() {
    /** What was kept at this entry. It is empty on a first visit. */
    this.kept = { ...history.state };
    current = this;
  }

  /** Keeps values of the view's own. Nothing private belongs here: it outlasts a sign-out. */
  keep(values) {
    Object.assign(this.kept, values);
    if (current === this) history.replaceState(this.kept, "");
  }

  /** Keeps what is open and how far the page is scrolled. */
  save() {
    if (!this.#restored || current !== this) return;
    const all = landmarks();
    // New rows may arrive above, so the position is counted from one that is on screen.
    const anchor = scrollY > 0 ? all.find((element) => element.getBoundingClientRect().bottom > 0) : null;
    this.keep({
      open: all.filter((element) => element.open).map((element) => element.dataset.place),
      anchor: anchor?.dataset.place, anchorTop: anchor?.getBoundingClientRect().top, scrolled: scrollY,
    });
  }

  /**
   * Returns to the place once the view has loaded.
   * @param {Promise<unknown>} [loaded] @param {() => void} [onFirstVisit]
   */
  async restore(loaded, onFirstVisit) {
    this.#restored = false;
    const attempt = ++this.#attempts;
    await loaded;
    if (current !== this || attempt !== this.#attempts) return;
    const { open, anchor, anchorTop, scrolled } = this.kept;
    if (open) {
      const wasOpen = new Set(open);
      for (const details of document.querySelectorAll("main details[data-place]")) setOpen(details, wasOpen.has(details.dataset.place));
    }
    await Promise.allSettled(filling);
    if (current !== this || attempt !== this.#attempts) return;
    this.#restored = true;
    if (!open) return onFirstVisit?.();
    const landmark = landmarks().find((element) => element.dataset.place === anchor);
    scrollTo(0, landmark ? scrollY + landmark.getBoundingClientRect().top - anchorTop : scrolled);
  }
}

/** Stops keeping a place, for a screen that has none. */
export function leavePlace() {
  current = null;
}

let timer;
function saveSoon() {
  const place = current;
  clearTimeout(timer);
  timer = setTimeout(() => place?.save(), 150); // browsers ration changes to the history
}

addEventListener("scroll", saveSoon);
addEventListener("toggle", saveSoon, { capture: true });
addEventListener("click", (event) => event.target.closest?.("a[href]") && current?.save(), { capture: true });
addEventListener("beforeunload", () => current?.save());
addEventListener("popstate", () => clearTimeout(timer)); // the entry is another view's by now
