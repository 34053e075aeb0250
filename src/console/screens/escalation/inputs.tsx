import type { VNode } from "preact";
import type { InputRecord } from "../../../signals/input.js";
import { ageText, INPUT_STATES, type Tone } from "../../../views/wording.js";
import { Badge } from "../../parts/badge.js";
import { Card, Table } from "../../parts/layout.js";
import { ShortId, Text } from "../../parts/text.js";

const ORDER: Tone[] = ["unknown", "bad", "good"];
const toneOf = ({ state }: InputRecord): Tone => INPUT_STATES[state][1];

export function Inputs({ inputs, decidedAt }: { inputs: InputRecord[]; decidedAt: string }): VNode {
  const needed = ORDER.flatMap((tone) => inputs.filter((input) => toneOf(input) === tone));
  const others = inputs.filter((input) => !needed.includes(input)).map(({ name }) => name);
  return (
    <Card title="What the gate knew" aside="Unknown means that it could not find out, not that the answer was no">
      <Table kind="inputs" columns={["Input", "State", "Reading", "Age when decided", "Source"]}>
        {needed.map((input) => (
          <Input key={input.name} input={input} decidedAt={decidedAt} />
        ))}
      </Table>
      {others.length > 0 && <p class="small muted">Not required: {others.join(", ")}.</p>}
    </Card>
  );
}

function Input({ input, decidedAt }: { input: InputRecord; decidedAt: string }): VNode {
  const { name, state, value, reason, source, provenance } = input;
  return (
    <tr class={toneOf(input)}>
      <td>
        <Text text={name} />
      </td>
      <td>
        <Badge of={INPUT_STATES[state]} />
      </td>
      <td>
        <Brief text={typeof value === "object" ? JSON.stringify(value) : String(value ?? reason)} />
      </td>
      <td>{ageText(input, decidedAt)}</td>
      <td class="muted">
        <Brief text={source} />, {provenance}
      </td>
    </tr>
  );
}

/** Only identifiers are shortened. */
function Brief({ text }: { text: string }): VNode {
  return /^(did:key:\w+|[0-9a-f]{64}|de[cl]-\w{28})$/.test(text) ? <ShortId id={text} /> : <Text text={text} />;
}
