import type { VNode } from "preact";
import { useState } from "preact/hooks";

export function CopyButton({ text, label, class: style }: { text: string; label: string; class: string }): VNode {
  const [result, setResult] = useState<string>();
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setResult("Copied"),
      () => setResult("Not allowed to copy"),
    );
  return (
    <button type="button" class={style} aria-live="polite" onClick={copy} onBlur={() => setResult(undefined)}>
      {result ?? label}
    </button>
  );
}
