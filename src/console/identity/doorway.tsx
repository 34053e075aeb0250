import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import { Brand } from "../shell/brand.js";
import { useTitle } from "../shell/use-title.js";

/** The frame of every screen that comes before signing in. */
export function Doorway({ title, children }: { title: string; children: ComponentChildren }): VNode {
  const main = useRef<HTMLElement>(null);
  useTitle(main);
  return (
    <main ref={main} class="doorway">
      <Brand />
      <div class="card stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
