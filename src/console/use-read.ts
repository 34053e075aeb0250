import { useEffect, useState } from "preact/hooks";
import { SECOND } from "../crypto/time.js";

const LIVE = 4 * SECOND;

export interface Read<Value> {
  /** The last value that was read. It stays while a refresh fails, with `error` beside it. */
  value?: Value;
  error?: Error;
  reload(): void;
}

/** Reads now, again whenever `question` changes, and every so often while the page is in view. */
export function useRead<Value>(read: () => Promise<Value>, question: unknown, every = LIVE): Read<Value> {
  const asked = JSON.stringify(question);
  const [state, setState] = useState<{ value?: Value; error?: Error; asked?: string }>({});
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const later = (): void => {
      if (wanted)
        timer = setTimeout(() => (document.hidden ? later() : refresh()), document.hidden ? SECOND / 2 : every);
    };
    const refresh = (): Promise<void> =>
      read()
        .then(
          (value) => wanted && setState({ value, asked }),
          // An old answer to another question must not pass for the answer to this one.
          (error) => wanted && setState((last) => (last.asked === asked ? { ...last, error } : { error, asked })),
        )
        .then(later);
    refresh();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [asked, reloads, every]);

  return { value: state.value, error: state.error, reload: () => setReloads((count) => count + 1) };
}
