import type { VNode } from "preact";
import type { ApplicationView } from "../../../views/application.js";
import { Attempts } from "../../parts/attempts.js";
import { Card, Fact } from "../../parts/layout.js";
import { Identifier, Json, Text } from "../../parts/text.js";
import { linkTo } from "../../route.js";

export function Submission({ view: { submission } }: { view: ApplicationView }): VNode {
  const members = Object.entries(submission);
  return (
    <Card title="Submission" aside="The agent's own claims, its name included">
      {members.length === 0 && <p class="muted">It is empty.</p>}
      <dl class="facts">
        {members.map(([name, value]) => (
          <Fact key={name} name={<Text text={name} />}>
            {typeof value === "string" ? <Text text={value} /> : <Json value={value} />}
          </Fact>
        ))}
      </dl>
    </Card>
  );
}

export function Applicant({ view: { id, agent, vouchers, grader, history } }: { view: ApplicationView }): VNode {
  return (
    <Card title="What the gate knows" aside={<a href={linkTo("agent", agent)}>Open this agent</a>}>
      <dl class="facts">
        <Fact name="Key">
          <Identifier id={agent} />
        </Fact>
        <Fact name="Application">
          <Identifier id={id} />
        </Fact>
        <Fact name="Vouched for by">
          {vouchers.length === 0 && "Nobody; this policy does not ask for it"}
          {vouchers.map(({ type, issuer }) => (
            <div key={type + issuer}>
              <Text text={type} /> from <Identifier id={issuer} />
            </div>
          ))}
        </Fact>
        {grader && <Fact name="Graded by">{grader}</Fact>}
        <Fact name="Other attempts">{history.length > 0 ? <Attempts attempts={history} /> : "None"}</Fact>
      </dl>
    </Card>
  );
}
