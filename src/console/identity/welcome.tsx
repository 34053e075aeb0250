import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Signer } from "../../crypto/keys.js";
import { Failure } from "../parts/states.js";
import { useAct } from "../use-act.js";
import { Doorway } from "./doorway.js";
import { ensureKey, importKey } from "./key-store.js";

export function Welcome({ onKey }: { onKey(signer: Signer): void }): VNode {
  const { busy, error, run } = useAct();
  const chooser = useRef<HTMLInputElement>(null);

  function importChosen({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    const [file] = input.files ?? [];
    if (file) run(() => importKey(file).then(onKey));
    input.value = "";
  }

  return (
    <Doorway title="Sign in with a key">
      <p class="muted">
        You sign each decision with a key of your own. It stays in this browser, and the gate never sees it.
      </p>
      <Failure error={error} />
      <div class="actions">
        <button type="button" class="primary" disabled={busy} onClick={() => run(() => ensureKey().then(onKey))}>
          Make a key
        </button>
        <button type="button" disabled={busy} onClick={() => chooser.current?.click()}>
          Import a key file
        </button>
        <input ref={chooser} type="file" hidden onChange={importChosen} />
      </div>
      <p class="small muted">
        If you set this gate up, your key file is <code>keys/supervisor.json</code> in its home.
      </p>
    </Doorway>
  );
}
