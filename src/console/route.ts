import { useEffect, useState } from "preact/hooks";

export type Filters = Record<string, string | undefined>;

/** `#/<screen>/<id>?<filters>`. Filters and pages are in the address, so Back and a shared link both work. */
export interface Route {
  screen: string;
  id: string;
  filters: Filters;
}

function currentRoute(): Route {
  const [, screen, id = "", query] = /^#\/([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  return {
    screen: screen || "queue",
    // Unlike decodeURIComponent, this does not throw on a broken escape.
    id: new URLSearchParams(`id=${id}`).get("id") ?? "",
    filters: Object.fromEntries(new URLSearchParams(query)),
  };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

export const linkTo = (screen: string, id: string): string => `#/${screen}/${encodeURIComponent(id)}`;

/** This screen, with some filters changed. It starts from the first page unless `after` or `before` is one of them. */
export function linkWith(changes: Filters): string {
  const { screen, filters } = currentRoute();
  const kept = Object.entries<string | undefined>({
    ...filters,
    after: undefined,
    before: undefined,
    ...changes,
  }).filter(([, value]) => value);
  return `#/${screen}?${new URLSearchParams(kept as string[][])}`;
}

export const setFilters = (changes: Filters): void => location.replace(linkWith(changes));
