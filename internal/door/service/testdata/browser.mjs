// What the browser tests share. console_test.go starts the services, and the tests of one file share a ledger, in order.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { after } from "node:test";

export const { SERVICE, PLAYGROUND } = process.env;
const { CHROMIUM, PACKAGES, BACKSTAGE, VOUCHGATE_SCREENSHOTS } = process.env;
const require = createRequire(`${PACKAGES}/package.json`);
const browser = await require("playwright-core").chromium.launch({ executablePath: CHROMIUM, args: ["--disable-quic"] });
after(() => browser.close());

export const markup = `<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>`;
export const phone = { viewport: { width: 375, height: 740 } };

/** Runs work on a page that must raise no error, run no injected script and load nothing from elsewhere. */
export async function visit(url, work, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, reducedMotion: "reduce", ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (m) => m.type() === "error" && !/^Failed to load resource|TrustedHTML/.test(m.text()) && faults.push(m.text()));
  page.on("request", (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()));
  await page.goto(url);
  await work(page);
  assert.equal(await page.evaluate(() => window.hacked), undefined);
  assert.equal(await page.locator("main img, main script").count(), 0);
  assert.deepEqual(faults, []);
  await page.close();
}

/** Checks a view's accessibility and width. */
export async function inspect(page, name) {
  await settled(page);
  if (VOUCHGATE_SCREENSHOTS) await page.screenshot({ path: `${VOUCHGATE_SCREENSHOTS}/${name}.png`, fullPage: true });
  await page.evaluate(require("axe-core").source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  assert.deepEqual(violations.map((v) => `${name}: ${v.id}: ${v.nodes[0].html}: ${v.nodes[0].failureSummary}`), []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than the screen`);
}

export const sees = (page, text) => page.locator("main").getByText(text).first().waitFor();
export const press = (page, name) => page.getByRole("button", { name }).first().click();

export async function post(path, body) {
  const response = await fetch(SERVICE + path, { method: "POST", headers: { Authorization: "Bearer shop" }, body: JSON.stringify(body) });
  assert.ok(response.ok);
  return response.json();
}

export const settled = (page) => until(page, () => document.querySelector("h1") && !document.querySelector("[aria-busy]"));

/** Waits until a function gives true in the page. The page's content policy rules out waitForFunction. */
export async function until(page, holds, argument) {
  for (const deadline = Date.now() + 30_000; !(await page.evaluate(holds, argument)); await page.waitForTimeout(25)) {
    assert.ok(Date.now() < deadline, `never true: ${holds}`);
  }
}

/** Has the Go test do what the API cannot: edit, erase, acknowledge, bury, share, allowance, policy or check-proof. */
export async function backstage(deed, ...args) {
  const response = await fetch(`${BACKSTAGE}/${deed}`, { method: "POST", body: JSON.stringify(args) });
  assert.ok(response.ok, await response.text());
}

export const call = (id, tool, args = {}) => ({ type: "call", id, tool, args });

/** Starts a session, sends it events and returns its id. */
export async function converse(...events) {
  const { id } = await post("/v1/sessions");
  await post(`/v1/sessions/${id}/events`, { events });
  return id;
}

/** Visits a view with a token. */
export const visitAs = (token, view, work, options) => visit(`${SERVICE}/#${view}`, async (page) => {
  await page.getByLabel("Token").fill(token);
  await press(page, "Sign in");
  await page.getByRole("button", { name: "Refresh" }).waitFor();
  await settled(page);
  await work(page);
}, options);

export const audit = (view, work, options) => visitAs("auditor", view, work, options);
