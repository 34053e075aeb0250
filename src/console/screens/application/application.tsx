import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApplicationView } from "../../../views/application.js";
import { applicationNow } from "../../../views/present-state.js";
import { StateBadge } from "../../parts/badge.js";
import { Heading } from "../../parts/layout.js";
import { Loaded } from "../../parts/states.js";
import { AgentName } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { Applicant, Submission } from "./applicant.js";
import { ConcernNotices } from "./concerns.js";
import { ApplicationDecision } from "./decision.js";
import { Exam } from "./exam.js";
import { PolicyText } from "./policy-text.js";
import { Summary } from "./summary.js";
import { Unscored } from "./unscored.js";

export function ApplicationScreen({ id }: { id: string }): VNode {
  const { client } = useSession();
  const application = useRead(() => client.application(id), id);
  return <Loaded read={application}>{(view) => <Review view={view} reload={application.reload} />}</Loaded>;
}

/** A decision comes last, so that the way to it leads past every answer. What came of an earlier one comes first. */
function Review({ view, reload }: { view: ApplicationView; reload(): void }): VNode {
  const [wasDecided] = useState(view.state !== "failed" && applicationNow(view) !== undefined);
  const decision = <ApplicationDecision view={view} reload={reload} />;
  return (
    <>
      <Heading back="Queue" title={<AgentName {...view} />} aside={<StateBadge item={view} />}>
        Applied <Time at={view.openedAt} /> under {view.policy} {view.version}, attempt {view.attempt}.
      </Heading>
      <ConcernNotices view={view} />
      {wasDecided && decision}
      <Summary view={view} />
      <div class="review">
        <PolicyText text={view.terms.text} />
        <div class="stack wide">
          <Exam view={view} />
          <Unscored responses={view.unscored} />
          <Submission view={view} />
          <Applicant view={view} />
          {!wasDecided && decision}
        </div>
      </div>
    </>
  );
}
