import type { VNode } from "preact";
import type { InputRecord } from "../../../evaluation/input.js";
import type { EscalationView } from "../../../views/escalation.js";
import { ageText, INPUT_STATES, type Tone } from "../../../views/wording.js";
import { Badge } from "../../parts/badge.js";
import { Card, Table } from "../../parts/layout.js";
import { ShortId, Text } from "../../parts/text.js";

const ORDER: Tone[] = ["unknown", "bad", "good", "plain"];
const toneOf = ({ state }: InputRecord): Tone => INPUT_STATES[state][1];

export function Inputs({ view: { inputs, openedAt } }: { view: EscalationView }): VNode {
  const sorted = inputs.toSorted((a, b) => ORDER.indexOf(toneOf(a)) - ORDER.indexOf(toneOf(b)));
  return (
    <Card title="What the gate knew" aside="Unknown means that it could not find out, not that the answer was no">
      <Table kind="inputs" columns={["Input", "State", "Reading", "Age when decided", "Source"]}>
        {sorted.map((input) => (
          <Input key={input.name} input={input} decidedAt={openedAt} />
        ))}
      </Table>
    </Card>
  );
}

function Input({ input, decidedAt }: { input: InputRecord; decidedAt: string }): VNode {
  const { name, state, value, reason, source, provenance } = input;
  const isNeeded = state !== "not-required";
  return (
    <tr class={toneOf(input)}>
      <td>
        <Text text={name} />
      </td>
      <td>
        <Badge of={INPUT_STATES[state]} />
      </td>
      <td>{isNeeded && <Reading value={value} reason={reason} />}</td>
      <td>{isNeeded && ageText(input, decidedAt)}</td>
      <td class="muted">{isNeeded && <Text text={`${source}, ${provenance}`} />}</td>
    </tr>
  );
}

function Reading({ value, reason }: Pick<InputRecord, "value" | "reason">): VNode {
  const isIdentifier = typeof value === "string" && /^(did:key:\w+|[0-9a-f]{64})$/.test(value);
  return isIdentifier ? <ShortId id={value} /> : <Text text={String(value ?? reason)} />;
}
