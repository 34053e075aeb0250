import { useState } from "preact/hooks";

export interface Act {
  busy: boolean;
  error?: Error;
  /** Resolves to whether it succeeded. */
  run(action: () => Promise<unknown>): Promise<boolean>;
}

/** Whether the gate gave no answer that can be trusted, so that the action may or may not have taken effect. */
export const isUncertain = (error?: Error & { code?: string }): boolean =>
  error?.code === "gateUnreachable" || error?.code === "replyUntrusted";

/** Tracks a supervisor's action. `afterwards` runs on failure too, since a refusal often means that the page is out of date. */
export function useAct(afterwards?: () => void): Act {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  async function run(action: () => Promise<unknown>): Promise<boolean> {
    setState({ busy: true });
    const error = await action().then(
      () => undefined,
      (thrown: Error) => thrown,
    );
    setState({ busy: false, error });
    afterwards?.();
    return !error;
  }
  return { ...state, run };
}
