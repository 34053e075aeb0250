import type { VNode } from "preact";
import type { AgentView, StandingView } from "../../../views/agent.js";
import type { Tone } from "../../../views/wording.js";
import { Badge, Scope } from "../../parts/badge.js";
import { DownloadBundle, Revoke } from "../../parts/credential-actions.js";
import { Card, Fact } from "../../parts/layout.js";
import { Suspend } from "../../parts/suspension.js";
import { Identifier, inWords } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { Totals } from "../../parts/totals.js";

const TONES: Record<StandingView["standing"], Tone> = {
  admitted: "good",
  sandboxed: "caution",
  suspended: "caution",
  expired: "plain",
  blocked: "bad",
  revoked: "bad",
};

export const EXPIRING = <Badge of={["Expiring", "caution"]} />;

export const StandingBadge = ({ standing }: Pick<StandingView, "standing">): VNode => (
  <Badge of={[inWords(standing), TONES[standing]]} />
);

interface Props extends Pick<AgentView, "suspensions"> {
  view: AgentView["standings"][number];
  reload(): void;
}

export function Standing({ view, suspensions, reload }: Props): VNode {
  const { policy, standing, tier, scope, credentialId, validUntil, expiring, totals } = view;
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
          <Fact name={standing === "expired" ? "Expired" : "Expires"}>
            <Time at={validUntil} /> {expiring && EXPIRING}
          </Fact>
        )}
        {credentialId && (
          <Fact name="Credential">
            <Identifier id={credentialId} />
          </Fact>
        )}
      </dl>
      <Totals totals={totals} />
      {credentialId && (
        <div class="actions">
          <DownloadBundle credentialId={credentialId} />
          {!suspensions.some((each) => each.policy === policy) && <Suspend {...view} afterwards={reload} />}
          <Revoke {...view} credentialId={credentialId} afterwards={reload} />
        </div>
      )}
    </Card>
  );
}
