import { type Redecided, type RulingWithApprovals, redecide } from "../../actions/redecide/index.js";
import { timestamp } from "../../crypto/time.js";
import { loadPolicy } from "../../policy/load.js";
import { type Outcome, strictest } from "../../policy/outcome.js";
import { didYouMean } from "../../policy/problems.js";
import { readLedger } from "../../server/home.js";
import { guarded } from "../../store/snapshot.js";
import type { Sql } from "../../store/sql.js";
import { counted } from "../../views/wording.js";
import type { HomeOption } from "../options.js";
import { caution, faint, type Line, print, strong, UsageError } from "../output.js";
import { causeOf } from "./wording.js";

export interface DiffOptions extends HomeOption {
  /** In milliseconds. */
  since?: number;
  show: number;
}

const MAX_ACTION_LENGTH = 100;

type Listed = Pick<Redecided, "decisionId" | "at" | "action">;
type Side = Pick<RulingWithApprovals, "outcome" | "approvals" | "reason" | "rule" | "detail">;
type Change = { direction: "stricter" | "looser"; from: Side; to: Side };
type Gap = { from: Outcome; missing: string[] };

/** Actions that fare alike: how many there are, and the first few. */
type Group<Kind> = Kind & { count: number; actions: Listed[] };

interface Report {
  policy: string;
  version: string;
  since?: string;
  actions: number;
  changed: number;
  undecided: number;
  changes: Group<Change>[];
  gaps: Group<Gap>[];
}

export async function diff(file: string, options: DiffOptions): Promise<void> {
  const policy = await loadPolicy(file);
  const since = options.since === undefined ? undefined : Math.max(0, Date.now() - options.since);
  const changes = new Groups<Change>(options.show);
  const gaps = new Groups<Gap>(options.show);
  let actions = 0;

  await readLedger(options.home, async (sql) => {
    await refuseUnlessPublished(sql, policy.id);
    for await (const { before, after, missing, ...listed } of redecide(sql, policy, since ?? 0)) {
      actions++;
      if (missing.length > 0) gaps.add({ from: before.outcome, missing }, listed);
      else if (before.outcome !== after.outcome || before.approvals !== after.approvals)
        changes.add(changeBetween(before, after), listed);
    }
  });

  const report: Report = {
    policy: policy.id,
    version: policy.version,
    since: since === undefined ? undefined : timestamp(since),
    actions,
    changed: changes.total,
    undecided: gaps.total,
    changes: changes.largestFirst(),
    gaps: gaps.largestFirst(),
  };
  print(options, report, () => describe(report));
}

/** Under a mistyped id, "nothing changes" would be true and misleading. */
async function refuseUnlessPublished({ db }: Sql, id: string): Promise<void> {
  const ids = (await guarded(db.selectFrom("policies").select("id").distinct().execute())).map((row) => row.id);
  if (ids.includes(id)) return;
  const fix = didYouMean(id, ids) ?? `it holds ${ids.sort().join(", ") || "none"}`;
  throw new UsageError(`the ledger holds no policy with the id "${id}"; ${fix}`);
}

class Groups<Kind extends object> {
  total = 0;
  readonly #byKind = new Map<string, Group<Kind>>();

  constructor(private readonly show: number) {}

  add(kind: Kind, action: Listed): void {
    // A detail may name a place in the caller's own data, so there is no end to them. The first one stands for all.
    const key = JSON.stringify(kind, (name, value) => (name === "detail" ? undefined : value));
    const group = this.#byKind.get(key) ?? { ...kind, count: 0, actions: [] };
    this.#byKind.set(key, group);
    this.total++;
    if (group.count++ < this.show) group.actions.push(action);
  }

  largestFirst(): Group<Kind>[] {
    return [...this.#byKind.values()].sort((a, b) => b.count - a.count);
  }
}

function changeBetween(before: RulingWithApprovals, after: RulingWithApprovals): Change {
  const sideOf = ({ outcome, approvals, reason, rule, detail }: Side): Side => ({
    outcome,
    approvals,
    reason,
    rule,
    detail,
  });
  const isStricter =
    before.outcome === after.outcome
      ? Number(after.approvals) > Number(before.approvals)
      : strictest([before.outcome, after.outcome]) === after.outcome;
  return { direction: isStricter ? "stricter" : "looser", from: sideOf(before), to: sideOf(after) };
}

function describe({ policy, version, since, actions, changed, undecided, changes, gaps }: Report): Line[] {
  const going = (direction: Change["direction"]): string =>
    `${changes.reduce((sum, group) => sum + (group.direction === direction ? group.count : 0), 0)} ${direction}`;
  const verdict =
    changed > 0 ? `${changed} would change: ${going("stricter")}, ${going("looser")}` : "none would change";
  const past = `${counted(actions, "past action")}${since ? ` since ${since}` : ""}`;
  return [
    ...changes.flatMap((group) => groupLines(group, `${sideText(group.from)} → ${sideText(group.to)}`)),
    ...gaps.flatMap((group) => {
      const signals = group.missing.map((name) => `signals.${name}`).join(", ");
      return groupLines(group, `${group.from} → undecided, with no recorded value of ${signals}`);
    }),
    [`Under ${policy} ${version}, of ${past}, ${verdict}.`, undecided > 0 ? caution(` ${undecided} undecided.`) : ""],
  ];
}

function sideText(side: Side): string {
  const supervisors = (side.approvals ?? 1) > 1 ? `, ${side.approvals} supervisors` : "";
  return side.outcome === "ALLOW" ? "ALLOW" : `${side.outcome} (${causeOf(side)}${supervisors})`;
}

function groupLines({ count, actions }: Group<object>, title: string): Line[] {
  const rest = count - actions.length;
  return [
    strong(`${counted(count, "action")}: ${title}`),
    ...actions.map(({ at, decisionId, action }) => [faint(`  ${at}  ${decisionId}  `), actionText(action)]),
    ...(rest > 0 && actions.length > 0 ? [faint(`  and ${rest} more; raise --show to list them`)] : []),
    "",
  ];
}

function actionText({ operation, target, resource, params }: Listed["action"]): string {
  const text = [operation, JSON.stringify(target), JSON.stringify(resource), JSON.stringify(params)]
    .filter(Boolean)
    .join(" ");
  return text.length > MAX_ACTION_LENGTH ? `${text.slice(0, MAX_ACTION_LENGTH).toWellFormed()}…` : text;
}
