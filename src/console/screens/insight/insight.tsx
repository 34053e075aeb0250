import type { VNode } from "preact";
import { MINUTE } from "../../../crypto/time.js";
import { INSIGHT_WINDOW } from "../../../views/insight.js";
import { counted } from "../../../views/wording.js";
import { Choice } from "../../parts/filters.js";
import { Heading } from "../../parts/layout.js";
import { Empty, Loaded } from "../../parts/states.js";
import type { Filters } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { Incomplete, PassRates } from "./bars.js";
import { Observed } from "./observed.js";
import { Scores, Verdicts } from "./results.js";

export function InsightScreen({ filters }: { filters: Filters }): VNode {
  const { policies } = useSession().overview;
  const options = policies.flatMap(({ id, versions }) =>
    versions.map((version): [string, string] => [`${id}/${version}`, `${id} ${version}`]),
  );
  const [policy, version] = (filters.policy ?? options[0]?.[0])?.split("/") ?? [];
  return (
    <>
      <Heading
        title="Policy insight"
        aside={options.length > 0 && <Choice filters={filters} name="policy" label="Policy" options={options} />}
      >
        From the gate's latest {counted(INSIGHT_WINDOW.applications, "application")} and{" "}
        {counted(INSIGHT_WINDOW.decisions, "decision")}.
      </Heading>
      {policy && version ? (
        <Charts key={`${policy}/${version}`} policy={policy} version={version} />
      ) : (
        <Empty title="You supervise no policy">Ask whoever runs the gate to check your entry in gate.yaml.</Empty>
      )}
    </>
  );
}

function Charts({ policy, version }: { policy: string; version: string }): VNode {
  const { client } = useSession();
  const insight = useRead(() => client.insight(policy, version), [policy, version], MINUTE);
  return (
    <Loaded read={insight}>
      {(view) => (
        <>
          {view.results.length === 0 ? (
            <div class="card">
              <Empty title="No exam has been scored lately">
                Scores, verdicts and pass rates appear once agents answer this version.
              </Empty>
            </div>
          ) : (
            <div class="columns">
              <Scores insight={view} />
              <Verdicts insight={view} />
            </div>
          )}
          <Observed insight={view} />
          <Incomplete insight={view} />
          {view.items.some(({ drawn, refused }) => drawn + refused > 0) && <PassRates insight={view} />}
        </>
      )}
    </Loaded>
  );
}
