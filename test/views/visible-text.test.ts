import { expect, test } from "vitest";
import { splitAtHidden, visible } from "../../src/views/visible-text.js";

const tags = (text) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));

test.each(["❤️", "⭐️", "👩🏽‍💻", "👨‍👩‍👧‍👦", "🏳️‍🌈", "🧑🏿‍❤️‍💋‍🧑🏻", "1️⃣", "🇳🇱", `🏴${tags("gbwls\x7f")}`])(
  "%s is shown as it is",
  (emoji) => {
    expect(visible(`Desk ${emoji}`)).toBe(`Desk ${emoji}`);
    expect(splitAtHidden(`Desk ${emoji}`)).toEqual([`Desk ${emoji}`]);
  },
);

test.each([
  ["pay\u200dment\ufe0f", ["pay", "\u200d", "ment", "\ufe0f", ""]],
  ["❤\ufe0f\ufe0f\ufe01", ["❤\ufe0f", "\ufe0f\ufe01", ""]],
  ["\u202e🤖\u200dx", ["", "\u202e", "🤖", "\u200d", "x"]],
  [`🏴${tags("allow\x7f")}`, ["🏴", tags("allow\x7f"), ""]],
])("what is hidden in %j is still found", (text, pieces) => {
  expect(splitAtHidden(text)).toEqual(pieces);
  expect(visible(text).match(/<U\+/g)).toHaveLength([...pieces.filter((_, i) => i % 2).join("")].length);
});
