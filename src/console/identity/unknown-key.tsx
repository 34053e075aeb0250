import type { VNode } from "preact";
import { CopyButton } from "../parts/copy-button.js";
import { Notice } from "../parts/states.js";
import { Text } from "../parts/text.js";
import { Doorway } from "./doorway.js";
import { ForgetKey } from "./forget-key.js";
import type { FailedInvitation } from "./invitation.js";

interface Props {
  did: string;
  invitation?: FailedInvitation;
  forgetKey(): Promise<void>;
}

export function UnknownKey({ did, invitation, forgetKey }: Props): VNode {
  const command = `admission-gate supervisor add --home . ${did}`;
  return (
    <Doorway title="The gate does not know this key">
      {invitation && (
        <Notice tone="bad" title={<Text text={invitation.problem} />} urgent>
          {invitation.retry && (
            <button type="button" onClick={invitation.retry}>
              Try the link again
            </button>
          )}
        </Notice>
      )}
      <p class="muted">
        Send this to whoever runs the gate. It is run in the gate's home folder, or with that folder after{" "}
        <code>--home</code>.
      </p>
      <pre class="command">{command}</pre>
      <div class="actions">
        <CopyButton text={command} label="Copy the command" class="primary" />
        <ForgetKey label="Use another key" forgetKey={forgetKey} />
      </div>
      <p class="small muted">
        Where the command is not installed, write <code>node dist/cli/main.js</code>, with the path of the checkout, in
        place of <code>admission-gate</code>.
      </p>
      <p class="small muted">This page lets you in as soon as the key is added. Nothing needs a restart.</p>
    </Doorway>
  );
}
