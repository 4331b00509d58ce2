// Keeps asking the service for its open questions: for the count in the navigation, and for the view that lists them.
import { call } from "./api.js";
import { show } from "./dom.js";

const pollMilliseconds = 3000;
const tally = document.querySelector("nav .tally");

/** Takes each list, or the error in its place. It is null while only the count is wanted. */
let listener = null;
let asking = null;
let timer;

/** Asks now, and then again and again. @param {((list: any, error?: Error) => void) | null} onList */
export function watchQuestions(onList) {
  listener = onList;
  return lookAgain();
}

export function stopWatching() {
  clearTimeout(timer);
  asking?.abort();
  asking = listener = null;
  show(tally);
}

export async function lookAgain() {
  clearTimeout(timer);
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const { list, error } = await call(listener ? "v1/questions" : "v1/questions?limit=0", { signal }).then((got) => ({ list: got }), (cause) => ({ error: cause }));
  if (signal.aborted) return;
  timer = setTimeout(() => document.hidden || lookAgain(), pollMilliseconds);
  show(tally, error ? "?" : list.total > 0 && list.total.toLocaleString("en"));
  listener?.(list, error);
}

document.addEventListener("visibilitychange", () => asking && !document.hidden && lookAgain());
