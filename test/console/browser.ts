import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { afterFile } from "../support/cleanup.js";

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
const MISSING = "Chromium is not on PATH, and CHROMIUM does not name it";

let launched;

/** One Chromium for each test file. */
async function launch() {
  const browser = await chromium.launch({ executablePath });
  afterFile(() => {
    launched = undefined;
    return browser.close();
  });
  return browser;
}

/** A test that needs Chromium. Without one it is skipped, but never in CI. */
export function inBrowser(name, body) {
  test(name, { timeout: 180_000 }, ({ skip }) => {
    if (executablePath) return body();
    if (process.env.CI) throw new Error(MISSING);
    skip(MISSING);
  });
}

/** A fresh browser profile. The test fails if it meets a script error, a dialog, a policy violation or another origin. */
export async function newPage(gate, address = `${gate.url}/console/`) {
  launched ??= launch();
  const context = await (await launched).newContext();
  const complaints = [];
  onTestFinished(async () => {
    await context.close();
    expect(complaints).toEqual([]);
  });
  const page = await context.newPage();
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => complaints.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("console", (line) => /Content Security Policy|Trusted/.test(line.text()) && complaints.push(line.text()));
  page.on("request", (request) => new URL(request.url()).origin !== gate.url && complaints.push(request.url()));
  await page.goto(address);
  return page;
}

export async function signedIn(gate, route = "queue", keyFile = gate.supervisorKey) {
  const page = await newPage(gate, `${gate.url}/console/#/${route}`);
  await page.locator("input[type=file]").setInputFiles(keyFile);
  await page.getByRole("navigation", { name: "Sections" }).waitFor();
  return page;
}

export const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

const VIEWS = [
  { colorScheme: "light", width: 1280 },
  { colorScheme: "dark", width: 360 },
];

/** What axe finds, and whether anything runs off the side: on a light desktop, and on a dark phone. */
export async function barriersOn(page) {
  await page.evaluate(`globalThis.axe || (() => { ${axe.source} })()`);
  const barriers = [];
  for (const { colorScheme, width } of VIEWS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
    barriers.push(...violations.map(({ id, nodes }) => `${colorScheme}: ${id} at ${nodes[0].target}`));
    if ((await page.evaluate("document.documentElement.scrollWidth")) > width) barriers.push(`wider than ${width}`);
  }
  return barriers;
}
