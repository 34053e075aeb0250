import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { SupervisorClient } from "../../client/supervisor.js";
import type { Signer } from "../../crypto/keys.js";
import { Doorway } from "../identity/doorway.js";
import { UnknownKey } from "../identity/unknown-key.js";
import { Loading, ReadFailure } from "../parts/states.js";
import { GATE_URL, SessionContext } from "../session.js";
import { useRead } from "../use-read.js";
import { FaultBanner } from "./fault-banner.js";
import { watchLedger } from "./ledger-watch.js";
import { Shell } from "./shell.js";

interface Props {
  signer: Signer;
  refusal?: Error;
  forgetKey(): Promise<void>;
}

const isNotSupervisor = (error?: Error & { code?: string; status?: number }): boolean =>
  error?.code === "permissionDenied" || error?.status === 403;

/** Keeps asking the gate who this key is, so that being added or removed shows within seconds. */
export function SignedIn({ signer, refusal, forgetKey }: Props): VNode {
  const client = useMemo(() => new SupervisorClient({ url: GATE_URL, signer, timeout: 20_000 }), [signer]);
  const watch = useRead(() => watchLedger(client), signer.did);
  const [entryFault, reportFault] = useState<string>();

  if (isNotSupervisor(watch.error)) return <UnknownKey did={signer.did} refusal={refusal} forgetKey={forgetKey} />;
  if (!watch.value)
    return <Doorway title="Signing in">{watch.error ? <ReadFailure read={watch} /> : <Loading />}</Doorway>;
  const { overview, fault } = watch.value;
  const isFaulty = Boolean(overview.fault ?? fault ?? entryFault);
  return (
    <SessionContext.Provider value={{ client, overview, isFaulty, reportFault, refresh: watch.reload }}>
      <Shell forgetKey={forgetKey} banner={<FaultBanner watched={watch.value} entryFault={entryFault} />} />
    </SessionContext.Provider>
  );
}
