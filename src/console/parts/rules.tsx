import type { VNode } from "preact";
import type { RuleView } from "../../views/ruling.js";
import type { Tone } from "../../views/wording.js";
import { Notice } from "./states.js";
import { Text } from "./text.js";

/** Each rule that matched or could not be evaluated, with its condition and the values that it read. */
export function Rules({ rules }: { rules: RuleView[] }): VNode {
  return (
    <>
      {rules.map((rule) => (
        <Rule key={rule.id} rule={rule} />
      ))}
    </>
  );
}

function toneOf({ observe, evaluated, outcome }: RuleView): Tone {
  if (observe) return "plain";
  if (!evaluated) return "unknown";
  return outcome === "DENY" ? "bad" : "caution";
}

function Rule({ rule }: { rule: RuleView }): VNode {
  const { id, when, outcome, evaluated, observe, approvals = 1, message, values } = rule;
  const effect = outcome === "ESCALATE" && approvals > 1 ? `${outcome}, for ${approvals} approvals` : outcome;
  const condition = <code class="text">{when}</code>;
  return (
    <Notice tone={toneOf(rule)} title={`The rule ${id} ${evaluated ? "matched" : "could not be evaluated"}`}>
      {evaluated ? (
        <p>
          {when ? <>When {condition},</> : "For this operation, always"} {effect}.
        </p>
      ) : (
        <p>
          Nobody knows whether {condition} holds, so it counts as {effect}.
        </p>
      )}
      {values.length > 0 && (
        <ul class="rule-values">
          {values.map(({ name, json }) => (
            <li key={name}>
              <code>{name}</code> was{" "}
              {json === undefined ? (
                "not known"
              ) : (
                <code>
                  <Text text={json} />
                </code>
              )}
            </li>
          ))}
        </ul>
      )}
      {evaluated && message && (
        <p class="muted">
          <Text text={message} />
        </p>
      )}
      {observe && <p class="muted">This rule only observes. It restricted nothing.</p>}
    </Notice>
  );
}
