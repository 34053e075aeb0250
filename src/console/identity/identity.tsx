import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Signer } from "../../crypto/keys.js";
import { Loading, Notice } from "../parts/states.js";
import { SignedIn } from "../shell/signed-in.js";
import { Doorway } from "./doorway.js";
import { acceptInvitation, type FailedInvitation, takeInvitation } from "./invitation.js";
import { ensureKey, forgetKey, storedKey, whenKeyChanges } from "./key-store.js";
import { Welcome } from "./welcome.js";

interface Arrival {
  signer?: Signer;
  /** Why an invitation did not work. It does not matter if the key is a supervisor's already. */
  invitation?: FailedInvitation;
  /** Why this browser cannot hold a key at all. */
  failure?: Error;
}

async function arrive(invitation: string | undefined, retry: () => void): Promise<Arrival> {
  if (!isSecureContext) throw new Error("Browsers keep keys only for pages on HTTPS or localhost.");
  if (!invitation) return { signer: await storedKey() };
  const signer = await ensureKey();
  const failed = await acceptInvitation(invitation, signer);
  return { signer, invitation: failed && { problem: failed.problem, retry: failed.final ? undefined : retry } };
}

/** Finds this browser's key, or helps to make one. */
export function Identity(): VNode {
  const [arrival, setArrival] = useState<Arrival>();
  useEffect(() => {
    const enter = (invitation?: string): void => {
      arrive(invitation, () => enter(invitation)).then(setArrival, (failure) => setArrival({ failure }));
    };
    enter(takeInvitation());
    return whenKeyChanges(() => enter());
  }, []);

  if (!arrival)
    return (
      <Doorway title="Opening the console">
        <Loading />
      </Doorway>
    );
  const { signer, invitation, failure } = arrival;
  if (failure) {
    return (
      <Doorway title="This browser cannot hold a key">
        <Notice tone="bad" title={failure.message} urgent>
          Use a current browser that may store site data, and reach the gate over HTTPS or on localhost.
        </Notice>
      </Doorway>
    );
  }
  if (!signer) return <Welcome onKey={(made) => setArrival({ signer: made })} />;
  const forget = (): Promise<void> => forgetKey().then(() => setArrival({}));
  return <SignedIn key={signer.did} signer={signer} invitation={invitation} forgetKey={forget} />;
}
