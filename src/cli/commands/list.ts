import { type Command, Option } from "commander";
import type { SupervisorClient } from "../../client/supervisor.js";
import { formatDuration } from "../../crypto/time.js";
import type { Page } from "../../views/page.js";
import { DECISIONS, KINDS, listedSince, type QueueItem, type QueueQuery, STATES } from "../../views/queue.js";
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
    .addOption(new Option("--state <state>", "only those in this state").choices(STATES))
    .addOption(new Option("--decided <decision>", "only those so decided, whatever happened since").choices(DECISIONS))
    .addOption(new Option("--kind <kind>", "only this kind").choices(KINDS))
    .option("--policy <id>", "only those under this policy")
    .option("--limit <number>", "the most to list", positiveArgument, 50)
    .option("--after <key>", "go on from an earlier list")
    .action(async (search: string | undefined, options: Options) => {
      const { state, decided, kind, policy, after, limit } = options;
      const page = await gather(await connect(options), { state, decided, kind, policy, after, search }, limit);
      print(options, page, () => describe(page, Boolean(state ?? decided ?? kind ?? policy ?? search)));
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

function describe({ items, next }: Page<QueueItem>, filtered: boolean): Line[] {
  if (items.length === 0) return [filtered ? "Nothing matches." : "Nothing waits for you."];
  const age = (item: QueueItem): string => formatDuration(Math.max(1000, Date.now() - Date.parse(listedSince(item))));
  const rows = items.map((item) => [item.id, item.state, age(item), item.policy, gist(item), agentText(item)]);
  const header = ["ID", "STATE", "AGE", "POLICY", "WHAT", "AGENT"].map(faint);
  return [...table([header, ...rows]), ...(next ? [faint(`For more, add: --after ${next}`)] : [])];
}
