import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { SupervisorClient } from "../../client/supervisor.js";
import type { Signer } from "../../crypto/keys.js";
import { Doorway } from "../identity/doorway.js";
import type { FailedInvitation } from "../identity/invitation.js";
import { SignInFailure } from "../identity/sign-in-failure.js";
import { UnknownKey } from "../identity/unknown-key.js";
import { Loading } from "../parts/states.js";
import { GATE_URL, SessionContext } from "../session.js";
import { useRead } from "../use-read.js";
import { FaultBanner } from "./fault-banner.js";
import { watchLedger } from "./ledger-watch.js";
import { Shell } from "./shell.js";

interface Props {
  signer: Signer;
  invitation?: FailedInvitation;
  forgetKey(): Promise<void>;
}

const isNotSupervisor = (error?: Error & { code?: string; status?: number }): boolean =>
  error?.code === "permissionDenied" || error?.status === 403;

/** Keeps asking the gate who this key is, so that being added or removed shows within seconds. */
export function SignedIn({ signer, invitation, forgetKey }: Props): VNode {
  const client = useMemo(() => new SupervisorClient({ url: GATE_URL, signer, timeout: 20_000 }), [signer]);
  const watch = useRead(() => watchLedger(client), signer.did);
  const [entryFault, reportFault] = useState<string>();

  if (isNotSupervisor(watch.error))
    return <UnknownKey did={signer.did} invitation={invitation} forgetKey={forgetKey} />;
  if (!watch.value)
    return (
      <Doorway title="Signing in">
        {watch.error ? <SignInFailure error={watch.error} retry={watch.reload} /> : <Loading />}
      </Doorway>
    );
  const { gateDid, overview, fault } = watch.value;
  const isFaulty = Boolean(overview.fault ?? fault ?? entryFault);
  return (
    <SessionContext.Provider value={{ client, gateDid, overview, isFaulty, reportFault, refresh: watch.reload }}>
      <Shell forgetKey={forgetKey} banner={<FaultBanner watched={watch.value} entryFault={entryFault} />} />
    </SessionContext.Provider>
  );
}
