import { call, hasToken, setToken } from "./api.js";
import { demoView } from "./demo.js";
import { el, failure, show } from "./dom.js";
import { ledgerView } from "./ledger.js";
import { leavePlace, Place } from "./place.js";
import { playgroundView } from "./playground.js";
import { questionsView } from "./questions.js";
import { sessionView } from "./session.js";
import { stopWatching, watchQuestions } from "./waiting.js";

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const signOut = document.querySelector("#sign-out");

/** What this token may do. It is null until signed in. */
let settings = null;

function route() {
  if (location.hash.startsWith("#token=")) return void start();
  if (!settings) return;
  const [name, query] = location.hash.slice(1).split(/\?(.*)/);
  const views = new Map([["playground", playgroundView], ["demo", demoView]]);
  if (settings.may_read) views.set("ledger", ledgerView).set("session", sessionView).set("questions", questionsView);
  const current = views.has(name) ? name : "playground";
  for (const link of nav.children) {
    link.hidden = !views.has(link.hash.slice(1));
    link.ariaCurrent = link.hash === `#${current === "session" ? "ledger" : current}` ? "page" : null;
  }
  if (!settings.may_read) stopWatching();
  else if (current !== "questions") watchQuestions(null);
  show(main, views.get(current)(new URLSearchParams(query), new Place(), settings));
  document.title = `${main.querySelector("h1").textContent} · Vouchgate`;
}

function showSignIn() {
  const refused = hasToken();
  setToken(null);
  settings = null;
  leavePlace();
  stopWatching();
  nav.hidden = signOut.hidden = true;
  const input = el("input", { id: "token", type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  const submit = (event) => {
    event.preventDefault();
    setToken(input.value.trim());
    start();
  };
  show(main, el("form.card.sign-in", { submit },
    el("h1", {}, "Sign in"),
    el("p.muted", {}, "Use the token that the service showed when it started, or one from its environment. It stays in this tab."),
    refused && el("p.failure", { role: "alert" }, "The service does not know that token."),
    el("label", { for: "token" }, "Token"), input,
    el("button.primary", {}, "Sign in")));
  input.focus();
}

async function start() {
  if (location.hash.startsWith("#token=")) {
    leavePlace();
    setToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#playground");
  }
  try {
    const mode = await call("console/api/mode");
    if (!mode.playground_only && !hasToken()) return showSignIn();
    settings = await call("console/api/settings");
    nav.hidden = false;
    signOut.hidden = mode.playground_only;
    route();
  } catch (error) {
    if (error.status !== 401) show(main, failure(error, start));
  }
}

function offerThemes() {
  const button = document.querySelector("#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (localStorage.getItem("vouchgate-theme") ?? (system.matches ? "dark" : "light")) === "dark";
  const apply = () => {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    button.textContent = isDark() ? "Light" : "Dark";
    button.ariaLabel = `${button.textContent} theme`;
  };
  button.addEventListener("click", () => {
    localStorage.setItem("vouchgate-theme", isDark() ? "light" : "dark");
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}

signOut.addEventListener("click", () => {
  setToken(null);
  showSignIn();
});
addEventListener("signed-out", () => hasToken() && showSignIn());
addEventListener("hashchange", () => {
  scrollTo(0, 0);
  route();
  main.focus({ preventScroll: true });
});
offerThemes();
start();
