import type { ComponentChildren, VNode } from "preact";
import type { Tone } from "../../views/wording.js";
import { isUncertain } from "../use-act.js";
import type { Read } from "../use-read.js";
import { Icon } from "./icon.js";
import { Heading } from "./layout.js";
import { Text } from "./text.js";

interface Message {
  title: ComponentChildren;
  children?: ComponentChildren;
}

export function Notice({ tone, title, urgent, children }: Message & { tone: Tone; urgent?: boolean }): VNode {
  return (
    <div class={`notice ${tone}`} role={urgent ? "alert" : undefined}>
      <Icon name={tone} />
      <div>
        <strong>{title}</strong>
        {children && <div class="stack tight">{children}</div>}
      </div>
    </div>
  );
}

export function Empty({ title, children }: Message): VNode {
  return (
    <div class="empty" role="status">
      <strong>{title}</strong>
      <p class="muted">{children}</p>
    </div>
  );
}

export function Loading(): VNode {
  return (
    <div class="loading" role="status">
      Loading…
    </div>
  );
}

type Coded = Error & { code?: string; status?: number };

/** Shows why a supervisor's action failed. It tells a refusal from a gate that did not answer. */
export function Failure({ error }: { error?: Coded }): VNode | null {
  if (!error) return null;
  if (!isUncertain(error)) {
    return <Notice tone="bad" title={<Text text={error.message} />} urgent />;
  }
  return (
    <Notice tone="unknown" title="It is not known whether that took effect" urgent>
      <p>
        <Text text={error.message} /> Trying again is safe: nothing is decided twice.
      </p>
    </Notice>
  );
}

export function ReadFailure({ read: { value, error, reload } }: { read: Read<unknown> }): VNode | null {
  if (!error) return null;
  if ((error as Coded).status === 404) {
    return (
      <Heading title="Not found" back="Queue">
        Check the link. It may be under a policy that you do not supervise.
      </Heading>
    );
  }
  return (
    <Notice tone="unknown" title={value ? "This may be out of date" : "This could not be loaded"} urgent>
      <p>
        <Text text={error.message} /> The console keeps trying.
      </p>
      <button type="button" onClick={reload}>
        Try now
      </button>
    </Notice>
  );
}

export function Loaded<Value>({
  read,
  children,
}: {
  read: Read<Value>;
  children(value: Value): ComponentChildren;
}): VNode {
  return (
    <>
      <ReadFailure read={read} />
      {read.value === undefined ? !read.error && <Loading /> : children(read.value)}
    </>
  );
}
