import { type Command, Option } from "commander";
import type { SupervisorClient } from "../../client/supervisor.js";
import { formatDuration } from "../../crypto/time.js";
import type { Page } from "../../views/page.js";
import {
  DECISIONS,
  KINDS,
  listedSince,
  PRESENT_STATES,
  type QueueItem,
  type QueueQuery,
  STATES,
} from "../../views/queue.js";
import { positiveArgument } from "../options.js";
import { faint, type Line, print, table } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { connect, supervisorCommand } from "../supervision/connect.js";
import { agentText, gist } from "../supervision/phrases.js";

type Options = RemoteOptions & QueueQuery & { limit: number };

export function register(program: Command): void {
  supervisorCommand(program, "list")
    .description("Lists the applications and escalated actions that wait, oldest first; or others, newest first.")
    .argument("[search]", "an id, an agent's DID, or words of a name, a policy or an operation")
    .addOption(new Option("--all", "whatever its state").implies({ state: "all" }))
    .addOption(new Option("--state <state>", "only those whose last step is this").choices(STATES))
    .addOption(new Option("--present <state>", "only those of which this is true now").choices(PRESENT_STATES))
    .addOption(new Option("--decided <decision>", "only those so decided, whatever happened since").choices(DECISIONS))
    .addOption(new Option("--kind <kind>", "only this kind").choices(KINDS))
    .option("--policy <id>", "only those under this policy")
    .option("--limit <number>", "the most to list", positiveArgument, 50)
    .option("--after <key>", "go on from an earlier list")
    .action(async (search: string | undefined, options: Options) => {
      const { state, present, decided, kind, policy, after, limit } = options;
      const page = await gather(
        await connect(options),
        { state, present, decided, kind, policy, after, search },
        limit,
      );
      print(options, page, () => describe(page, whenEmpty(options, search)));
    });
}

async function gather(supervisor: SupervisorClient, query: QueueQuery, limit: number): Promise<Page<QueueItem>> {
  const items: QueueItem[] = [];
  let next = query.after;
  do {
    const page = await supervisor.list({ ...query, after: next, limit: Math.min(100, limit - items.length) });
    items.push(...page.items);
    next = page.next;
  } while (next && items.length < limit);
  return { items, next };
}

function whenEmpty({ state, present, decided, kind, policy }: Options, search?: string): string {
  if (state ?? present ?? decided) return "Nothing matches.";
  return (kind ?? policy ?? search)
    ? "Nothing matches. For what no longer waits, add: --all"
    : "Nothing waits for you.";
}

function describe({ items, next }: Page<QueueItem>, empty: string): Line[] {
  if (items.length === 0) return [empty];
  const age = (item: QueueItem): string => formatDuration(Math.max(1000, Date.now() - Date.parse(listedSince(item))));
  const rows = items.map((item) => [item.id, item.present, age(item), item.policy, gist(item), agentText(item)]);
  const header = ["ID", "STATE", "AGE", "POLICY", "WHAT", "AGENT"].map(faint);
  return [...table([header, ...rows]), ...(next ? [faint(`For more, add: --after ${next}`)] : [])];
}
