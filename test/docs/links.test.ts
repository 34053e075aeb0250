import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const read = (file) => readFileSync(join(CHECKOUT, file), "utf8");

// Not the disk: a link to an ignored file, or in the wrong letter case, would work only here.
const tracked = execFileSync("git", ["ls-files", "-z"], { cwd: CHECKOUT, encoding: "utf8" }).split("\0");
const markdown = new MarkdownIt();
const pages = new Map(tracked.filter((file) => file.endsWith(".md")).map((file) => [file, parse(read(file))]));

function parse(text) {
  const tokens = markdown.parse(text, {});
  const anchors = new Set();
  for (const [index, { type }] of tokens.entries()) {
    if (type !== "heading_open") continue;
    const slug = slugOf(tokens[index + 1].children.map(({ content }) => content).join(""));
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  }
  const links = tokens
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .filter((link) => !URL.canParse(link));
  return { anchors, links };
}

/** As GitHub names a heading. */
function slugOf(heading) {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}

function leadsSomewhere(link, from) {
  const [path, anchor] = link.split("#").map(decodeURIComponent);
  const target = path ? posix.join(posix.dirname(from), path).replace(/\/$/, "") : from;
  if (anchor) return pages.get(target)?.anchors.has(anchor) ?? false;
  return target === "." || tracked.some((file) => file === target || file.startsWith(`${target}/`));
}

test("every relative link in a Markdown file leads to a file, a folder or a heading", () => {
  const links = [...pages].flatMap(([file, { links }]) => links.map((link) => ({ file, link })));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ file, link }) => !leadsSomewhere(link, file))).toEqual([]);
});

test("every page of the manual that the source names exists", () => {
  const named = tracked
    .filter((file) => /^src\/.*\.tsx?$/.test(file))
    .flatMap((file) =>
      (read(file).match(/(?<![\w/])docs\/[\w/-]+\.md(#[\w-]+)?/g) ?? []).map((link) => ({ file, link })),
    );
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(({ link }) => !leadsSomewhere(link, "README.md"))).toEqual([]);
});
