export interface Note {
  state: "ok" | "warning" | "error";
  message: string;
}

export interface Finding extends Note {
  check: string;
}

export const ok = (message: string): Note => ({ state: "ok", message });
export const warning = (message: string): Note => ({ state: "warning", message });
export const error = (message: string): Note => ({ state: "error", message });

/** Runs one check. An expected error becomes its finding, so that the other checks still run. */
export async function checking(check: string, run: () => Promise<Note[]> | Note[]): Promise<Finding[]> {
  try {
    return (await run()).map((note) => ({ check, ...note }));
  } catch (failure) {
    const { code, message } = failure as NodeJS.ErrnoException;
    if (code === undefined) throw failure;
    return message.split("\n").map((line) => ({ check, ...error(line) }));
  }
}
