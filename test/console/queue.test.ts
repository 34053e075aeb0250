import { expect } from "vitest";
import { TestGate } from "../support/gate.js";
import { wrongOn } from "../support/treasury.js";
import { barriersOn, inBrowser, press, sees, signedIn } from "./browser.js";
import { holdBack, visit } from "./review.js";

async function queueOf(...names) {
  const gate = await TestGate.start();
  const applications = [];
  for (const name of names) applications.push(await gate.answered({ submission: { name } }));
  return [gate, ...applications];
}

const stateOf = async (gate, { applicationId }) => (await gate.supervisor.application(applicationId)).state;
const focused = (page, text) => page.locator(":focus", { hasText: text }).waitFor();

inBrowser("a name that looks like an id is found, and so is a decided id or key as it was pasted", async () => {
  const [gate] = await queueOf("app-deployer", "Bystander");
  const { agent, applicationId } = await gate.admit({ submission: { name: "Old hand" } });
  const page = await signedIn(gate);
  const searches = { [`"${applicationId}"`]: "Old hand", "app-deployer": "app-deployer", [`${agent}#key`]: "Old hand" };
  for (const [search, name] of Object.entries(searches)) {
    await page.getByLabel("Search").fill(search);
    await expect.poll(() => page.locator(".row-link").allInnerTexts(), { timeout: 30_000 }).toEqual([name]);
  }
});

inBrowser("a typed note, the filters and the page are all there on coming back", async () => {
  const [gate, , second] = await queueOf("First clerk", "Second clerk", "Third clerk");
  const { next } = await gate.supervisor.list({ limit: 1 });
  const place = `queue?kind=application&search=clerk&after=${next}`;
  const page = await signedIn(gate, place);
  await page.getByRole("link", { name: "Second clerk" }).click();
  await page.getByLabel("Note").fill("Ask its operator.");
  await page.locator(".back").click();
  await page.waitForURL(`**/#/${place}`);
  await page.getByRole("link", { name: "Third clerk" }).click();
  expect(await page.getByLabel("Note").inputValue()).toBe("");

  await visit(page, `application/${second.applicationId}`, "Second clerk");
  await page.reload();
  expect(await page.getByLabel("Note").inputValue()).toBe("Ask its operator.");
  await press(page, "Deny");
  await page.getByRole("link", { name: "Back to the queue" }).click();
  await page.waitForURL(`**/#/${place}`);
  expect((await gate.supervisor.application(second.applicationId)).decision.note).toBe("Ask its operator.");
});

inBrowser("the queue is worked through by shortcuts, and no single key signs", async () => {
  const [gate, first, second, third] = await queueOf("First clerk", "Second clerk", "Third clerk");
  const page = await signedIn(gate);
  const keys = async (...each) => {
    for (const key of each) await page.keyboard.press(key);
  };
  const opened = (name) => page.getByRole("heading", { name, level: 1 }).waitFor();
  await sees(page, "Third clerk");
  await keys("j", "j", "j", "k", "Enter");
  await opened("Second clerk");
  await keys("n");
  await page.keyboard.type("a bad quote");
  await keys("Escape", "d", "a");
  await focused(page, "Approve at tier 2");
  expect(await stateOf(gate, second)).toBe("waiting");
  await page.locator("kbd", { hasText: "j" }).waitFor();
  await keys("d", "Enter");
  await focused(page, "Next: Third clerk");
  await keys("Enter");
  await opened("Third clerk");
  await keys("a", "Enter");
  await focused(page, "Next: First clerk");
  await keys("Enter");
  await opened("First clerk");
  expect(await Promise.all([first, second, third].map((each) => stateOf(gate, each)))).toEqual([
    "waiting",
    "denied",
    "approved",
  ]);
  expect((await gate.supervisor.application(second.applicationId)).decision.note).toBe("a bad quote");

  await press(page, "Turn shortcuts off");
  await keys("a");
  await focused(page, "Turn shortcuts on");
  await keys("Enter");
  await page.locator("kbd", { hasText: "q" }).waitFor();
  await keys("q");
  await opened("Queue");
});

inBrowser("doubt about a decision whose reply was lost lasts only until the page shows it", async () => {
  const [gate, { applicationId }] = await queueOf("Clerk");
  const page = await signedIn(gate, `application/${applicationId}`);
  await sees(page, "Approve at tier 2");
  const release = await holdBack(page, "**/supervisor/applications/*");
  await page.route("**/trust-tasks", (request) => request.fetch().then(() => request.abort()));
  await press(page, "Approve at tier 2");
  await sees(page, "It is not known whether that took effect");
  release();
  await sees(page, "Approved by you");
  expect(await page.getByText("It is not known").count()).toBe(0);
});

inBrowser("no old row stays under a new filter while it loads", async () => {
  const [gate] = await queueOf("Clerk");
  const page = await signedIn(gate);
  await sees(page, "Clerk");
  const release = await holdBack(page, "**/supervisor/queue?present=denied*");
  await page.getByLabel("State").selectOption("Denied");
  await sees(page, "Loading…");
  expect(await page.locator(".row-link").count()).toBe(0);
  release();
  await sees(page, "Nothing matches");
});

inBrowser("clean applications are approved together, each by a signed decision of its own", async () => {
  const [gate, first, second, overtaken, unchosen] = await queueOf("First", "Second", "Overtaken", "Unchosen");
  const flawed = await gate.answered({ submission: { name: "Flawed" }, answer: wrongOn("refund") });
  const earlier = await gate.answered();
  await gate.supervisor.deny(earlier);
  const retried = await gate.answered({ agent: earlier.client, submission: { name: "Retried" } });
  const suspended = await gate.admit({ submission: { name: "Suspended" } });
  await gate.supervisor.suspend({ policy: "treasury", agent: suspended.agent }, "Incident.");
  const renewal = await gate.answered({ agent: suspended.client });

  const page = await signedIn(gate);
  await press(page, "Select the 6 with no concerns");
  expect(await page.getByLabel("Select Flawed").count()).toBe(0);
  await page.getByLabel("Select Unchosen").uncheck();
  expect(await barriersOn(page)).toEqual([]);
  await press(page, "Approve 5…");
  await sees(page, "This agent has been denied on another attempt.");
  await sees(page, "The agent or its policy is suspended.");
  await page.getByText("Its answers and submission").first().click();
  await sees(page, "by the limit for this case");
  expect(await barriersOn(page)).toEqual([]);
  await page.getByLabel("Note for each").fill("Same build.");
  await gate.supervisor.deny(overtaken);
  await press(page, "Sign 3 approvals");
  await sees(page, "already denied");
  await sees(page, "Approved 2 of 5.");

  const kept = await gate.db
    .selectFrom("entries")
    .select("request")
    .where("request", "like", "%Same build.%")
    .execute();
  expect(kept.map(({ request }) => JSON.parse(request))).toMatchObject(
    [first, second].map(({ applicationId }) => ({
      issuer: gate.supervisor.did,
      payload: { applicationId },
      proof: {},
    })),
  );
  for (const { client, applicationId } of [first, second]) await client.collect(applicationId);
  for (const each of [unchosen, flawed, retried, renewal]) expect(await stateOf(gate, each)).toBe("waiting");
});
