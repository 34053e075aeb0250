import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";

/** Names the tab after the screen's heading, which may arrive or change at any time. */
export function useTitle(main: RefObject<HTMLElement | null>, prefix = "", kind?: string): void {
  useEffect(() => {
    const element = main.current as HTMLElement;
    const follow = (): void => {
      const heading = element.querySelector("h1")?.textContent;
      document.title = prefix + [heading, kind, "Admission gate"].filter(Boolean).join(" · ");
    };
    const observer = new MutationObserver(follow);
    observer.observe(element, { childList: true, characterData: true, subtree: true });
    follow();
    return () => observer.disconnect();
  }, [main, prefix, kind]);
}
