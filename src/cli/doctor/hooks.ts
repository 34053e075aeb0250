import { timestamp } from "../../crypto/time.js";
import { givenUpAmong } from "../../gate/notices/deliver.js";
import { hooksOf } from "../../gate/notices/hooks.js";
import { addressOf } from "../../gate/notices/post.js";
import type { Settings } from "../../gate/settings.js";
import type { Sql } from "../../store/sql.js";
import { type Note, warning } from "./finding.js";

/** Only warnings, since the gate's environment may not be this one. */
export function hookSettingNotes(settings: Settings): Note[] {
  return hooksOf(settings).flatMap((hook) => {
    try {
      addressOf(hook);
      return [];
    } catch (failure) {
      return [warning(`${hook.destination} could be sent nothing from here: ${(failure as Error).message}`)];
    }
  });
}

export async function givenUpNotes(sql: Sql, settings: Settings): Promise<Note[]> {
  return (await givenUpAmong(sql, hooksOf(settings))).map(({ destination, status, since, dropped }) =>
    warning(
      `${destination} is given up: it has refused every notice since ${timestamp(since)}, the last with HTTP ${status}. ` +
        `Notices dropped: ${dropped}. Check its URL and secret; see docs/notices.md`,
    ),
  );
}
