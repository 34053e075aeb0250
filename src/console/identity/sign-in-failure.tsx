import type { VNode } from "preact";
import { SECOND } from "../../crypto/time.js";
import { CONSEQUENTIAL } from "../../protocol/freshness.js";
import { Notice } from "../parts/states.js";
import { Text } from "../parts/text.js";
import { span } from "../parts/time.js";
import { GATE_URL } from "../session.js";
import { useRead } from "../use-read.js";

type Diagnosis = [title: string, advice: string];

const UNREACHABLE: Diagnosis = [
  "The gate cannot be reached",
  "Check your connection, or ask whoever runs the gate whether it is running.",
];

/** A wrong clock fails in many ways, none of which says how wrong it is. So this asks the gate for the time. */
async function diagnose(error: Error & { code?: string }): Promise<Diagnosis> {
  const asking = { cache: "no-store", signal: AbortSignal.timeout(5 * SECOND) } as const;
  const response = await fetch(`${GATE_URL}/healthz`, asking).catch(() => undefined);
  if (!response || response.status >= 500 || error.code === "gateUnreachable") return UNREACHABLE;
  const ahead = Date.now() - Date.parse(response.headers.get("date") ?? "");
  if (!(Math.abs(ahead) > CONSEQUENTIAL.skewMs)) return ["The gate did not let you in", error.message];
  return [
    `This device's clock is ${span(Math.abs(ahead) + 5 * SECOND)} ${ahead > 0 ? "ahead of" : "behind"} the gate's`,
    "Signatures carry the time, so the two must agree to within a minute. Set your clock automatically or, if it is right, tell whoever runs the gate.",
  ];
}

export function SignInFailure({ error, retry }: { error: Error; retry(): void }): VNode | null {
  const { value } = useRead(() => diagnose(error), error.message);
  if (!value) return null;
  const [title, advice] = value;
  return (
    <Notice tone="unknown" title={title} urgent>
      <p>
        <Text text={advice} />
      </p>
      <button type="button" onClick={retry}>
        Try again
      </button>
    </Notice>
  );
}
