import type { VNode } from "preact";
import type { ApplicationView } from "../../../views/application.js";
import { lossWarning } from "../../../views/cautions.js";
import { concernsInFull } from "../../../views/concerns.js";
import { Notice } from "../../parts/states.js";
import { Text } from "../../parts/text.js";

export function ConcernNotices({ view }: { view: ApplicationView }): VNode | null {
  const { concerns, newName, state } = view;
  const loss = state === "waiting" && lossWarning(view);
  if (!concerns && !loss && newName === undefined) return null;
  return (
    <section class="stack tight" aria-label="Concerns">
      {concernsInFull(concerns).map(({ phrase: [title, tone], quote }) => (
        <Notice key={title} tone={tone} title={title}>
          {quote && (
            <blockquote>
              <Text text={quote} />
            </blockquote>
          )}
        </Notice>
      ))}
      {loss && (
        <Notice tone="caution" title="Weaker than the credential that the agent holds">
          <p>{loss}</p>
        </Notice>
      )}
      {newName !== undefined && (
        <Notice tone="caution" title="It applied under another name than it was admitted under">
          <p>
            Here it calls itself “<Text text={newName} />
            ”. That name is used only once this credential is collected.
          </p>
        </Notice>
      )}
    </section>
  );
}
