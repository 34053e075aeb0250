import type { VNode } from "preact";
import { ForgetKey } from "../identity/forget-key.js";
import { Card, Fact, Heading } from "../parts/layout.js";
import { Identifier, Text } from "../parts/text.js";
import { useSession } from "../session.js";

export function KeyScreen({ forgetKey }: { forgetKey(): Promise<void> }): VNode {
  const { gateDid, overview } = useSession();
  const { supervisor, policies } = overview;
  return (
    <>
      <Heading title="Your key">
        It signs your decisions. It is held by this browser, and cannot be read out of it.
      </Heading>
      <Card title="Signed in as">
        <dl class="facts">
          <Fact name="Name">
            <Text text={supervisor.name ?? "None"} />
          </Fact>
          <Fact name="Key">
            <Identifier id={supervisor.did} />
          </Fact>
          <Fact name="Policies">{policies.map(({ id }) => id).join(", ") || "None"}</Fact>
        </dl>
        <p class="small muted">
          To change your name or policies, run <code>admission-gate supervisor add</code> again with this key, and{" "}
          <code>--name</code> or <code>--policy</code>.
        </p>
        <div class="actions">
          <ForgetKey label="Remove it from this browser" forgetKey={forgetKey} />
        </div>
      </Card>
      <Card title="This gate">
        <dl class="facts">
          <Fact name="Its DID">
            <Identifier id={gateDid} />
          </Fact>
        </dl>
        <p class="small muted">Whoever checks a downloaded bundle needs it:</p>
        <pre class="command">admission-gate verify bundle.json --gate {gateDid}</pre>
      </Card>
    </>
  );
}
