import { sees } from "./browser.js";

/** Each step of the timeline as "What by whom: note", without its time. */
export const timelineOf = (page) =>
  page
    .getByRole("list", { name: "Timeline" })
    .getByRole("listitem")
    .evaluateAll((steps) =>
      steps.map((step) =>
        [step.querySelector("p").textContent.split(", ")[0], step.querySelector("blockquote")?.textContent]
          .filter(Boolean)
          .join(": "),
      ),
    );

/** The words and the tone of the state beside the title. */
export const badgeOf = (page) =>
  page.locator(".heading .badge").evaluate((badge) => [badge.textContent, badge.classList[1]]);

export async function visit(page, route, text) {
  await page.goto(page.url().replace(/#.*/, `#/${route}`));
  await sees(page, text);
}

/** Holds back the requests to an address, until the function that it returns is called. */
export async function holdBack(page, address) {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(address, (request) => held.then(() => request.continue()));
  return release;
}
