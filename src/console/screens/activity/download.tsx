import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ActivityQuery } from "../../../views/activity.js";
import { CSV_HEADER, csvRows } from "../../../views/activity-csv.js";
import { counted } from "../../../views/wording.js";
import { Notice } from "../../parts/states.js";
import { Text } from "../../parts/text.js";
import { saveFile } from "../../save-file.js";
import { useSession } from "../../session.js";
import { useAct } from "../../use-act.js";

/** Without it, Excel does not take the file for UTF-8. */
const BYTE_ORDER_MARK = "\ufeff";

/** Every action that the filters match, on any page. A part is never saved as if it were the whole. */
export function DownloadCsv({ query }: { query: ActivityQuery }): VNode {
  const { client } = useSession();
  const { busy, error, run } = useAct();
  const [count, setCount] = useState(0);
  const wanted = useRef(false);
  const cancel = (): void => {
    wanted.current = false;
  };
  useEffect(() => cancel, []);

  async function download(): Promise<void> {
    wanted.current = true;
    setCount(0);
    const parts = [BYTE_ORDER_MARK, CSV_HEADER];
    for await (const { items } of client.allActivity(query)) {
      if (!wanted.current) return;
      parts.push(csvRows(items));
      setCount((before) => before + items.length);
    }
    saveFile("activity.csv", "text/csv", parts);
  }

  return (
    <>
      <button type="button" onClick={busy ? cancel : () => run(download)}>
        {busy ? `Cancel, after ${counted(count, "action")}` : "Download CSV"}
      </button>
      {error && (
        <Notice tone="bad" title="Nothing was saved" urgent>
          <Text text={error.message} />
        </Notice>
      )}
    </>
  );
}
