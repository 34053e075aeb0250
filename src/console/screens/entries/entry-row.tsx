import type { VNode } from "preact";
import type { Entry } from "../../../evidence/entries.js";
import type { EntryContext } from "../../../views/ledger.js";
import { Badge } from "../../parts/badge.js";
import { DownloadBundle } from "../../parts/credential-actions.js";
import { AgentName, ShortId, shortId, Text } from "../../parts/text.js";
import { ExactTime } from "../../parts/time.js";
import { linkTo } from "../../route.js";
import type { CheckedEntry } from "./check.js";
import { actorOf, describe, pageOf } from "./describe.js";

interface Proved {
  entry: Entry;
  context: EntryContext;
}

export function EntryRow({ index, digest, entry, context }: CheckedEntry): VNode {
  const actor = entry && actorOf(entry);
  return (
    <tr>
      <td>
        {entry ? (
          <a class="entry-link" href={pageOf(entry, context.agent)}>
            {describe(entry)}
          </a>
        ) : (
          <strong>Not proved to be what was signed</strong>
        )}
        <small>
          Entry {index}
          {entry && context.operation && <Text text={`, ${context.operation}`} />}
          {actor && <Text text={`, by ${context.byName ?? shortId(actor)}`} />}
        </small>
      </td>
      <td>
        <div class="line">
          {entry && <Subject entry={entry} context={context} />}
          {entry?.kind === "credentialIssued" && <DownloadBundle credentialId={entry.credentialId} class="quiet" />}
        </div>
      </td>
      <td>
        <Badge of={entry ? ["Verified", "good"] : ["Does not verify", "bad"]} />
      </td>
      <td class="muted">
        <ShortId id={digest} />
      </td>
      <td class="muted">{entry && <ExactTime at={entry.at} />}</td>
    </tr>
  );
}

function Subject({ entry, context: { agent, name, principal } }: Proved): VNode | null {
  // What the entry itself says is proved, and comes first.
  const did = "agent" in entry ? entry.agent : agent;
  if (!did) return did === null ? <span>Every agent under it</span> : null;
  return (
    <span>
      <a href={linkTo("agent", did)}>
        <AgentName agent={did} name={principal ? undefined : name} />
      </a>
      {principal && (
        <small>
          delegate of <AgentName agent={principal} name={name} />
        </small>
      )}
    </span>
  );
}
