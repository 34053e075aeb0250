import type { ComponentChildren, VNode } from "preact";
import { Brand } from "../shell/brand.js";

/** The frame of every screen that comes before signing in. */
export function Doorway({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <main class="doorway">
      <Brand />
      <div class="card stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
