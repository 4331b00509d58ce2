import { forgetDraft } from "./draft.js";

const tokenKey = "vouchgate-token";

/** Keeps the token for this tab alone. What was typed under another goes. @param {string | null} token */
export function setToken(token) {
  forgetDraft();
  if (token) sessionStorage.setItem(tokenKey, token);
  else sessionStorage.removeItem(tokenKey);
}

/** Keeps the digits of a number that a double would round, such as an account's in a call. */
function exactly(_key, value, context) {
  const rounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return rounded && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

export const hasToken = () => sessionStorage.getItem(tokenKey) !== null;

/**
 * Calls the service. An error has the problem's `status` and `code`, and a 401 also raises the
 * event "signed-out".
 * @param {string} path Relative, so that a proxy can serve the console under a prefix.
 * @param {{body?: object, signal?: AbortSignal}} [options]
 * @returns {Promise<any>}
 */
export async function call(path, { body, signal } = {}) {
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(tokenKey)}` } : {};
  const request = body ? { method: "POST", body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } } : { headers };
  const response = await fetch(path, { ...request, signal }).catch(() => {
    throw new Error("The service does not answer. Check that it is running.");
  });
  const answer = await response.text().then((text) => JSON.parse(text, exactly)).catch(() => null);
  if (response.ok && answer) return answer;
  if (response.status === 401) dispatchEvent(new Event("signed-out"));
  const detail = answer?.detail ?? `the service answered with status ${response.status}`;
  throw Object.assign(new Error(detail[0].toUpperCase() + detail.slice(1) + "."), { status: response.status, code: answer?.code });
}
