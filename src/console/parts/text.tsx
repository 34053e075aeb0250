import type { ComponentChild, VNode } from "preact";
import { codePointOf, splitAtHidden } from "../../views/visible-text.js";
import { CopyButton } from "./copy-button.js";

export function withHiddenShown(text: string): ComponentChild[] {
  return splitAtHidden(text).map((piece, i) =>
    i % 2 === 0 ? (
      piece
    ) : (
      <span key={i} class="hidden-character" title="Invisible, or changes the direction of text">
        {[...piece].map(codePointOf).join(" ")}
      </span>
    ),
  );
}

/** Someone else's words: whole, as text, with nothing hidden, and unable to reorder what is around them. */
export function Text({ text }: { text: string }): VNode {
  return <bdi class="text">{withHiddenShown(text)}</bdi>;
}

/** As JSON, so that "7" and 7 look different. */
export function Json({ value }: { value: unknown }): VNode {
  return <code class="text json">{withHiddenShown(JSON.stringify(value, null, 2))}</code>;
}

export function Identifier({ id }: { id: string }): VNode {
  return (
    <span class="identifier">
      <code class="text">{withHiddenShown(id)}</code>
      <CopyButton text={id} label="Copy" class="quiet" />
    </span>
  );
}

/** Enough to tell keys apart in a list, and to search by. */
export function shortId(id: string): string {
  const bare = id.replace(/^did:key:/, "");
  return bare.length > 20 ? `${bare.slice(0, 12)}…${bare.slice(-4)}` : bare;
}

export const ShortId = ({ id }: { id: string }): VNode => <code title={id}>{withHiddenShown(shortId(id))}</code>;

export const AgentName = ({ agent, name }: { agent: string; name?: string }): VNode => (
  <Text text={name ?? shortId(agent)} />
);

/** `delegationWithdrawn` as "Delegation withdrawn". */
export function inWords(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}
