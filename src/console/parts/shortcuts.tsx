import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useKept } from "../use-kept.js";

export type Shortcut = [key: string, label: string, run: () => void];

const FIELDS = "textarea, select, input:not([type=checkbox])";

/** Binds single keys, and lists them. None may sign anything, since a stray key would then decide. */
export function Shortcuts({ keys }: { keys: (Shortcut | false | undefined)[] }): VNode {
  const shortcuts = keys.filter((each) => Array.isArray(each));
  // Speech input sends single keys too, so there must be a way to turn them off.
  const [off, setOff] = useKept(localStorage, "shortcuts-off");

  useLayoutEffect(() => {
    function follow(event: KeyboardEvent): void {
      const { key, ctrlKey, metaKey, altKey, isComposing } = event;
      if (off || ctrlKey || metaKey || altKey || isComposing || document.querySelector("dialog[open]")) return;
      const target = event.target as HTMLElement;
      if (target.matches(FIELDS)) {
        if (key === "Escape") target.blur();
        return;
      }
      const [, , run] = shortcuts.find(([own]) => own === key) ?? [];
      if (run) event.preventDefault();
      run?.();
    }
    addEventListener("keydown", follow);
    return () => removeEventListener("keydown", follow);
  });

  return (
    <p class="shortcuts line small muted">
      {!off &&
        shortcuts.map(([key, label]) => (
          <span key={key}>
            <kbd>{key}</kbd> {label}
          </span>
        ))}
      <button type="button" class="quiet" onClick={() => setOff(off ? "" : "yes")}>
        Turn shortcuts {off ? "on" : "off"}
      </button>
    </p>
  );
}
