import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Signer } from "../../crypto/keys.js";
import { Loading, Notice } from "../parts/states.js";
import { SignedIn } from "../shell/signed-in.js";
import { Doorway } from "./doorway.js";
import { acceptInvitation, takeInvitation } from "./invitation.js";
import { ensureKey, forgetKey, storedKey } from "./key-store.js";
import { Welcome } from "./welcome.js";

interface Arrival {
  signer?: Signer;
  /** Why an invitation did not work. It does not matter if the key is a supervisor's already. */
  refusal?: Error;
  /** Why this browser cannot hold a key at all. */
  failure?: Error;
}

async function arrive(): Promise<Arrival> {
  const invitation = takeInvitation();
  if (!isSecureContext) throw new Error("Browsers keep keys only for pages on HTTPS or localhost.");
  if (!invitation) return { signer: await storedKey() };
  const signer = await ensureKey();
  return acceptInvitation(invitation, signer).then(
    () => ({ signer }),
    (refusal) => ({ signer, refusal }),
  );
}

/** Finds this browser's key, or helps to make one. */
export function Identity(): VNode {
  const [arrival, setArrival] = useState<Arrival>();
  useEffect(() => {
    arrive().then(setArrival, (failure) => setArrival({ failure }));
  }, []);

  if (!arrival)
    return (
      <Doorway title="Opening the console">
        <Loading />
      </Doorway>
    );
  const { signer, refusal, failure } = arrival;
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
  return <SignedIn key={signer.did} signer={signer} refusal={refusal} forgetKey={forget} />;
}
