import { useEffect, useState } from "preact/hooks";
import { MINUTE, SECOND } from "../crypto/time.js";

const LIVE = 4 * SECOND;

export interface Read<Value> {
  /** The last value that was read for this question. It stays while a refresh fails, with `error` beside it. */
  value?: Value;
  error?: Error;
  reload(): void;
}

/** Reads now, again whenever `question` changes, on coming back into view, and every so often. */
export function useRead<Value>(read: () => Promise<Value>, question: unknown, every = LIVE): Read<Value> {
  const asked = JSON.stringify(question);
  const [state, setState] = useState<{ value?: Value; error?: Error; asked?: string }>({});
  const [reloads, setReloads] = useState(0);
  const reload = (): void => setReloads((count) => count + 1);

  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const later = (): void => {
      if (wanted) timer = setTimeout(refresh, document.hidden ? MINUTE : every);
    };
    const refresh = (): Promise<void> =>
      read()
        .then(
          (value) => wanted && setState({ value, asked }),
          // Keeps the last value only if it was read for the same question.
          (error) => wanted && setState((last) => (last.asked === asked ? { ...last, error } : { error, asked })),
        )
        .then(later);
    refresh();
    document.addEventListener("visibilitychange", reload);
    return () => {
      document.removeEventListener("visibilitychange", reload);
      wanted = false;
      clearTimeout(timer);
    };
  }, [asked, reloads, every]);

  return state.asked === asked ? { value: state.value, error: state.error, reload } : { reload };
}
