import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Filters, setFilters } from "../route.js";
import { useSession } from "../session.js";

const TYPING_PAUSE = 200;

export function Search({ filters: { search = "" }, hint }: { filters: Filters; hint: string }): VNode {
  const [typed, setTyped] = useState(search);
  const input = useRef<HTMLInputElement>(null);

  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(search);
  }, [search]);

  useEffect(() => {
    const timer = typed === search ? undefined : setTimeout(() => setFilters({ search: typed }), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typed, search]);

  return (
    <input
      ref={input}
      type="search"
      aria-label="Search"
      placeholder={hint}
      maxLength={300}
      value={typed}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
    />
  );
}

interface ChoiceProps {
  filters: Filters;
  name: string;
  label: string;
  /** The first is the default. */
  options: [value: string, text: string][];
}

export function Choice({ filters, name, label, options }: ChoiceProps): VNode {
  return (
    <select
      aria-label={label}
      value={filters[name] ?? options[0]?.[0]}
      onChange={({ currentTarget }) => setFilters({ [name]: currentTarget.value })}
    >
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function PolicyChoice({ filters }: { filters: Filters }): VNode | null {
  const options = useSession().overview.policies.map(({ id }): [string, string] => [id, id]);
  if (options.length < 2) return null;
  return <Choice filters={filters} name="policy" label="Policy" options={[["", "All policies"], ...options]} />;
}
