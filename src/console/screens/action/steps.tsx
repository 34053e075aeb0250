import type { ComponentChildren, VNode } from "preact";
import { askerOf, isUncertain } from "../../../signals/record.js";
import type { ActionStep, ActionView, DecisionStep } from "../../../views/activity.js";
import { eventPhrase } from "../../../views/timeline-wording.js";
import type { Phrase } from "../../../views/wording.js";
import { Icon } from "../../parts/icon.js";
import { Card } from "../../parts/layout.js";
import { shortId, Text } from "../../parts/text.js";
import { ExactTime } from "../../parts/time.js";
import { linkTo } from "../../route.js";
import { OUTCOME_TONES, reasonText } from "../activity/row.js";

const REVIEWED = { approve: "approved", deny: "denied", withdraw: "withdrawn" } as const;
const DECIDED = { ALLOW: "Allowed", DENY: "Refused", DEGRADE: "Refused, with less left open", ESCALATE: "Escalated" };

export function decisionTitle({ redemption, redeemed, outcome, escalationId }: DecisionStep): string {
  if (redeemed) return "Allowed and redeemed";
  if (redemption) return outcome === "ALLOW" ? "Grant redeemed" : "Grant refused";
  return outcome === "ESCALATE" && !escalationId ? "Still waiting" : DECIDED[outcome];
}

function phraseOf(step: ActionStep): Phrase {
  if (step.kind === "decision") return [decisionTitle(step), step.incomplete ? "unknown" : OUTCOME_TONES[step.outcome]];
  const { at } = step;
  return eventPhrase(
    step.kind === "review" ? { at, step: REVIEWED[step.decision] } : { at, step: "reported", report: step },
  );
}

function actorOf(step: ActionStep, agent: string): string {
  const name = (did: string, listed?: string): string => (did === agent ? "the agent" : (listed ?? shortId(did)));
  if (step.kind === "decision") return `Asked by ${name(askerOf(step, agent), step.callerName)}`;
  return `By ${step.kind === "review" ? name(step.supervisor, step.supervisorName) : name(step.reporter, step.reporterName)}`;
}

export function Steps({ view: { steps, agent, abridged }, shown }: { view: ActionView; shown: string }): VNode {
  return (
    <Card title="What happened" aside={abridged && "Of its many requests, the first and the latest"}>
      <ol class="timeline" aria-label="Timeline">
        {steps.map((step) => {
          const [what, tone] = phraseOf(step);
          return (
            <li key={step.index} class={tone}>
              <Icon name={tone} />
              <div>
                <strong>{what}</strong>
                <p class="small muted">
                  <Text text={actorOf(step, agent)} />, <ExactTime at={step.at} />
                </p>
                {step.kind === "decision" && why(step, shown)}
                {step.kind === "review" && step.note && (
                  <blockquote>
                    <Text text={step.note} />
                  </blockquote>
                )}
              </div>
            </li>
          );
        })}
      </ol>
    </Card>
  );
}

function why(step: DecisionStep, shown: string): ComponentChildren {
  const { id, reason, detail, permit, escalationId, inputs } = step;
  const unknown = inputs.filter(isUncertain).map(({ name, source }) => `${name}, from ${source}`);
  const sentences = [
    reason !== "allowed" && reasonText(step),
    detail,
    unknown.length > 0 && `Not found out: ${unknown.join("; ")}`,
    permit && `Left open: ${permit.join(", ") || "nothing"}`,
  ].filter(Boolean);
  return (
    <>
      {sentences.length > 0 && (
        <p>
          <Text text={`${sentences.join(". ")}.`} />
        </p>
      )}
      <div class="line small step-links">
        {escalationId && <a href={linkTo("escalation", escalationId)}>Open the escalation</a>}
        {id !== shown && <a href={linkTo("action", id)}>Rules and inputs at this step</a>}
      </div>
    </>
  );
}
