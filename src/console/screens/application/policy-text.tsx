import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { withHiddenShown } from "../../parts/text.js";

/** Links, images and raw HTML stay as they were written. */
const markdown = new MarkdownIt().disable(["link", "image", "autolink", "reference"]);

export function PolicyText({ text }: { text: string }): VNode {
  const prose = useMemo(() => nodesOf(markdown.parse(text, {})), [text]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it.
    <section class="card policy-text" aria-label="The policy's text" tabIndex={0}>
      <h2>The policy</h2>
      {prose}
    </section>
  );
}

/** Builds elements from the parser's tokens, never from HTML. It takes tokens off the list up to the one that closes them. */
function nodesOf(tokens: Token[]): ComponentChild[] {
  const nodes: ComponentChild[] = [];
  for (let token = tokens.shift(); token && token.nesting >= 0; token = tokens.shift()) {
    nodes.push(token.nesting > 0 ? elementOf(token, nodesOf(tokens)) : leafOf(token));
  }
  return nodes;
}

function elementOf(token: Token, children: ComponentChild[]): ComponentChild {
  return h(token.type === "heading_open" ? "h3" : token.tag, { start: token.attrGet("start") }, children);
}

function leafOf({ type, tag, content, children }: Token): ComponentChild {
  if (type === "inline") return nodesOf(children ?? []);
  if (type === "softbreak") return " ";
  if (tag === "code") return h(type === "code_inline" ? "code" : "pre", { class: "text" }, withHiddenShown(content));
  return tag ? h(tag, null) : withHiddenShown(content);
}
