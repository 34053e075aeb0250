import { useState } from "preact/hooks";

/** Text that outlives its screen, and a reload. Setting it to "" forgets it. */
export function useKept(storage: Storage, key: string): [string, (text: string) => void] {
  const [text, setText] = useState(() => storage.getItem(key) ?? "");
  function keep(changed: string): void {
    setText(changed);
    if (changed) storage.setItem(key, changed);
    else storage.removeItem(key);
  }
  return [text, keep];
}
