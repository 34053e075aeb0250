import type { VNode } from "preact";

/** As the tasks' schemas allow. */
const MAX_NOTE_LENGTH = 4000;

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
}

export function NoteField({ label, value, onChange }: Props): VNode {
  return (
    <label class="field">
      {label}
      <textarea
        rows={2}
        maxLength={MAX_NOTE_LENGTH}
        placeholder="For supervisors and auditors. The agent never sees it."
        value={value}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
    </label>
  );
}
