import type { ComponentChildren, VNode } from "preact";
import { queueLink } from "../queue-place.js";
import { Icon } from "./icon.js";

interface Titled {
  title: ComponentChildren;
  /** Shown beside the title. */
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Heading({ title, aside, back, children }: Titled & { back?: "Queue" | "Agents" }): VNode {
  return (
    <div class="heading">
      {back && (
        <a class="back" href={back === "Queue" ? queueLink() : `#/${back.toLowerCase()}`}>
          <Icon name="back" />
          {back}
        </a>
      )}
      <div class="line">
        <h1>{title}</h1>
        {aside}
      </div>
      {children && <div class="muted">{children}</div>}
    </div>
  );
}

export function Card({ title, aside, children }: Titled): VNode {
  return (
    <section class="card stack">
      <div class="line spread">
        <h2>{title}</h2>
        {aside && <span class="small muted">{aside}</span>}
      </div>
      {children}
    </section>
  );
}

/** A pair in a `<dl class="facts">`. */
export function Fact({ name, children }: { name: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** On a phone each row becomes a small card. `kind` picks the arrangement of its cells. */
export function Table({
  kind,
  columns,
  children,
}: {
  kind: string;
  columns: string[];
  children: ComponentChildren;
}): VNode {
  return (
    <table class={`rows ${kind}`}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column} scope="col">
              {column}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
