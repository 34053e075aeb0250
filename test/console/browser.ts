import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { afterFile } from "../support/cleanup.js";

/** The first of these programs that is installed. A server's may be in a folder that only root has on its PATH. */
const installed = (...names) =>
  [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

export const PROGRAMS = {
  Chromium: process.env.CHROMIUM ?? installed("chromium", "chromium-browser", "google-chrome"),
  Firefox: process.env.FIREFOX ?? installed("firefox-esr", "firefox"),
  nginx: installed("nginx"),
};

let launched;

/** One Chromium for each test file. */
async function launch() {
  const browser = await chromium.launch({ executablePath: PROGRAMS.Chromium });
  afterFile(() => {
    launched = undefined;
    return browser.close();
  });
  return browser;
}

/** A test that needs a browser, and perhaps other {@link PROGRAMS}. Without one it is skipped, but never in CI. */
export function inBrowser(name, body, needs = ["Chromium"]) {
  test(name, { timeout: 180_000 }, ({ skip }) => {
    const missing = needs.find((program) => !PROGRAMS[program]);
    if (!missing) return body();
    if (process.env.CI) throw new Error(`${missing} is not installed`);
    skip(`${missing} is not installed`);
  });
}

/** A fresh browser profile. The test fails if it meets a script error, a dialog, a policy violation or another origin. */
export async function newPage(gate, address = `${gate.url}/console/`, options = {}) {
  launched ??= launch();
  const context = await (await launched).newContext(options);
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

/** For a person to look at, in the folder that SCREENSHOTS names. */
async function screenshot(page, width) {
  const name = `${(await page.title()).replace(/\W+/g, "-")}-${width}.png`;
  await page.screenshot({ path: join(process.env.SCREENSHOTS, name), fullPage: true });
}

/** What axe finds, and whether anything runs off the side: on a light desktop, and on a dark phone. */
export async function barriersOn(page) {
  await page.evaluate(`globalThis.axe || (() => { ${axe.source} })()`);
  const barriers = [];
  for (const { colorScheme, width } of VIEWS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    if (process.env.SCREENSHOTS) await screenshot(page, width);
    const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
    barriers.push(...violations.map(({ id, nodes }) => `${colorScheme}: ${id} at ${nodes[0].target}`));
    if ((await page.evaluate("document.documentElement.scrollWidth")) > width) barriers.push(`wider than ${width}`);
  }
  return barriers;
}

/** Presses a button, and resolves to the path of the file that it downloads. */
export async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return file.path();
}

/** The text of each row of the page's table, with single spaces. */
export const rowsOf = async (page) =>
  (await page.locator("tbody tr").allInnerTexts()).map((row) => row.replace(/\s+/g, " "));
