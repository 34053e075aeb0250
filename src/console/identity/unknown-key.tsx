import type { VNode } from "preact";
import { CopyButton } from "../parts/copy-button.js";
import { Failure } from "../parts/states.js";
import { Doorway } from "./doorway.js";
import { ForgetKey } from "./forget-key.js";

interface Props {
  did: string;
  refusal?: Error;
  forgetKey(): Promise<void>;
}

export function UnknownKey({ did, refusal, forgetKey }: Props): VNode {
  const command = `npx admission-gate supervisor add ${did}`;
  return (
    <Doorway title="The gate does not know this key">
      <Failure error={refusal} />
      <p class="muted">Run this in the gate's home folder, or send it to whoever runs the gate.</p>
      <pre class="command">{command}</pre>
      <div class="actions">
        <CopyButton text={command} label="Copy the command" class="primary" />
        <ForgetKey label="Use another key" forgetKey={forgetKey} />
      </div>
      <p class="small muted">This page lets you in as soon as the key is added. Nothing needs a restart.</p>
    </Doorway>
  );
}
