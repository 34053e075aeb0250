import type { VNode } from "preact";
import type { AgentView, StandingView } from "../../../views/agent.js";
import type { Tone } from "../../../views/wording.js";
import { Badge, Scope } from "../../parts/badge.js";
import { DownloadBundle, Revoke } from "../../parts/credential-actions.js";
import { Card, Fact } from "../../parts/layout.js";
import { Identifier, inWords } from "../../parts/text.js";
import { Time } from "../../parts/time.js";

const TONES: Record<StandingView["standing"], Tone> = {
  admitted: "good",
  sandboxed: "caution",
  suspended: "caution",
  expired: "plain",
  blocked: "bad",
  revoked: "bad",
};

export const StandingBadge = ({ standing }: Pick<StandingView, "standing">): VNode => (
  <Badge of={[inWords(standing), TONES[standing]]} />
);

export function Standing({ view, reload }: { view: AgentView["standings"][number]; reload(): void }): VNode {
  const { policy, standing, tier, scope, credentialId, validUntil } = view;
  return (
    <Card title={`Under ${policy}`}>
      <dl class="facts">
        <Fact name="Standing">
          <StandingBadge standing={standing} /> {credentialId && `at tier ${tier}`}
        </Fact>
        <Fact name="Scope">
          <Scope scope={scope} />
        </Fact>
        {validUntil && (
          <Fact name="Expires">
            <Time at={validUntil} />
          </Fact>
        )}
        {credentialId && (
          <Fact name="Credential">
            <Identifier id={credentialId} />
          </Fact>
        )}
      </dl>
      {credentialId && (
        <div class="actions">
          <DownloadBundle credentialId={credentialId} />
          <Revoke {...view} credentialId={credentialId} afterwards={reload} />
        </div>
      )}
    </Card>
  );
}
