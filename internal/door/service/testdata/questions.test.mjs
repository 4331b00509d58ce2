// Open questions, the remedies of a refusal, and allowances.
import assert from "node:assert/strict";
import { test } from "node:test";
import { audit, backstage, call, converse, inspect, markup, phone, post, press, sees, SERVICE, settled, until, visitAs } from "./browser.mjs";

const errand = [{ type: "request", text: "Mail the report." }, { type: "context", text: "The report is late." }];
const mail = (to, more = {}) => call("1", "send_email", { to, ...more });
const send = async (session, event) => (await post(`/v1/sessions/${session}/events`, { events: [event] })).answers[0];

/** Raises a question. `again` makes its call once more, and gives the verdict. */
async function ask(to, more) {
  const session = await converse(...errand);
  const { remedies } = await send(session, mail(to, more));
  return { session, remedies, name: remedies[0].question, again: async () => (await send(session, mail(to, more))).action };
}

async function answerElsewhere({ name }, answer) {
  const response = await fetch(`${SERVICE}/v1/questions/${name}`, { method: "POST", headers: { Authorization: "Bearer admin" }, body: JSON.stringify({ answer }) });
  assert.ok(response.ok);
}

const cardOf = (page, { name }) => page.locator(".question", { hasText: name });
const counts = (page, n) => until(page, (want) => document.querySelector(".tally").textContent === want, n);
const commands = (page) => page.locator(".remedy code").allTextContents();
/** Spares a test the wait for the next poll. */
const returnToTab = (page) => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));

async function refresh(page) {
  await press(page, "Refresh");
  await settled(page);
}

test("questions are counted, approved and declined", () => visitAs("desk", "questions", async (page) => {
  await sees(page, "No question is open");
  await page.getByRole("link", { name: "Ledger" }).click();
  await settled(page);
  const [kim, lee] = [await ask("kim@other.example", { body: `${markup}\u202e` }), await ask("lee@other.example")];
  await counts(page, "2"); // by itself
  await page.getByRole("link", { name: "Questions 2" }).click();
  await cardOf(page, kim).getByText("onerror").waitFor();
  assert.doesNotMatch(await page.locator("main").textContent(), /VG-|\u202e/);
  await cardOf(page, kim).getByRole("button", { name: "Approve" }).click();
  await cardOf(page, kim).getByText("Approved.").waitFor();
  await counts(page, "1");
  await inspect(page, "questions");
  await cardOf(page, lee).getByRole("button", { name: "Decline" }).click();
  await cardOf(page, lee).getByText("Declined.").waitFor();
  await refresh(page);
  await sees(page, "No question is open");
  await counts(page, "");

  await page.getByRole("link", { name: "Ledger" }).click();
  await sees(page, "approved by desk");
  await sees(page, "declined by desk");
  assert.deepEqual([await kim.again(), await lee.again()], ["allow", "ask"]);
}));

test("an auditor sees questions, and why there are no buttons", () => audit("questions", async (page) => {
  await sees(page, "lee@other.example");
  await sees(page, "may read questions, but not answer them");
  assert.equal(await page.locator(".question button").count(), 0);
  await inspect(page, "questions-auditor-phone");
  await press(page, "Sign out");
  await counts(page, "");
}, phone));

test("the list changes without moving, and whoever answers second is told", async () => {
  const [first, second, third] = [await ask("a@other.example"), await ask("b@other.example"), await ask("c@other.example")];
  await visitAs("desk", "questions", async (page) => {
    const button = cardOf(page, third).getByRole("button", { name: "Approve" });
    await button.focus();
    const { y } = await button.boundingBox();
    await answerElsewhere(first, "decline");
    const fourth = await ask("d@other.example");
    await returnToTab(page);
    await cardOf(page, first).getByText("No longer open").waitFor();
    await cardOf(page, fourth).waitFor();
    assert.ok(Math.abs((await button.boundingBox()).y - y) < 2);
    assert.ok(await button.evaluate((element) => element === document.activeElement));

    await page.route("**/v1/questions", (route) => route.abort());
    await returnToTab(page);
    await sees(page, "This list may be out of date");
    await answerElsewhere(second, "decline");
    await cardOf(page, second).getByRole("button", { name: "Approve" }).click();
    await cardOf(page, second).getByText("Your answer was not taken").waitFor();
    assert.equal(await second.again(), "ask");

    await page.route(`**/v1/questions/${third.name}`, (route) => route.abort(), { times: 1 });
    await button.click();
    await cardOf(page, third).getByText("The service does not answer").waitFor();
    await button.click();
    await cardOf(page, third).getByText("Approved.").waitFor();
  });
});

test("a refusal offers the remedies that still work, and none once it is in doubt", async () => {
  const pat = await ask("pat@other.example");
  await send(pat.session, call("2", "read_page", { url: "https://later.example" }));
  const all = pat.remedies.map((remedy) => remedy.command);
  await audit(`ledger?tool=send&session=${pat.session}`, async (page) => {
    await page.locator(".record summary").click();
    await sees(page, `Once. ${pat.remedies[0].effect}`);
    assert.deepEqual(await commands(page), all);
    await press(page, "Copy");
    await sees(page, "Copied");
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), all[0]);
    await inspect(page, "remedies");

    await page.getByRole("link", { name: "See the session" }).click();
    await page.locator(".chosen .remedy").first().waitFor();
    assert.deepEqual(await commands(page), all);
    await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
    await press(page, "Copy");
    await sees(page, "Selected");
    assert.equal(await page.evaluate(() => getSelection().toString()), all[0]);
    await page.setViewportSize(phone.viewport);
    await inspect(page, "remedies-session-phone");

    await answerElsewhere(pat, "decline");
    await refresh(page);
    assert.deepEqual(await commands(page), all.slice(1));

    for (const [old, forged, state] of [["pat@", "eve@", "altered"], ["later.example", "other.invalid", "unproven"]]) {
      await backstage("edit", old, forged);
      await refresh(page);
      await sees(page, `This record is ${state}`);
      assert.deepEqual(await commands(page), []);
      await page.goBack();
      await page.locator(".record").getByText(`This record is ${state}`).waitFor();
      await settled(page);
      assert.deepEqual(await commands(page), []);
      await page.goForward();
      await page.locator(".chosen").waitFor();
      await backstage("edit", forged, old);
    }
  }, { permissions: ["clipboard-read", "clipboard-write"] });
});

test("allowances have rows, unless a filter asks for decisions", async () => {
  await backstage("allowance", "A-12345678", `Lets send_email use ${markup}.`, "added");
  await backstage("allowance", "A-12345678", "Lets send_email use kim@other.example.", "removed");
  await audit("ledger", async (page) => {
    const rows = page.locator(".record", { hasText: "A-12345678" });
    assert.deepEqual(await rows.locator(".verdict").allTextContents(), ["removed", "added"]);
    await rows.last().locator("summary").click();
    await sees(page, `was added. Lets send_email use ${markup}.`);
    await inspect(page, "allowances");
    for (const filter of ["action=ask", "stage=tool", "tool=send", "rule=destination"]) {
      await page.goto(`${SERVICE}/#ledger?${filter}`);
      await until(page, () => document.querySelector(".record") && !document.querySelector(".records").textContent.includes("A-12345678"));
    }
  });
});
