import type { VNode } from "preact";
import { DAY, HOUR } from "../../../crypto/time.js";
import { meets } from "../../../policy/scope.js";
import type { ExamResult, Insight } from "../../../views/insight.js";
import { counted, VERDICTS } from "../../../views/wording.js";
import { Card } from "../../parts/layout.js";
import { type Column, Columns } from "./columns.js";

const BINS = 20;
const PERIODS = 14;

export function Scores({ insight: { results, threshold } }: { insight: Insight }): VNode {
  const binOf = (score: number): number => Math.min(BINS - 1, Math.floor(score * BINS + 1e-7));
  // Not by verdict: one who is blocked may have scored anything.
  const isBelow = ({ score }: ExamResult): boolean => !meets(score, threshold);
  const columns = Array.from({ length: BINS }, (_, bin): Column => {
    const inBin = results.filter(({ score }) => binOf(score) === bin);
    const failed = inBin.filter(isBelow).length;
    return { label: `${bin / BINS} to ${(bin + 1) / BINS}`, counts: [inBin.length - failed, failed] };
  });
  const failures = results.filter(isBelow).length;
  const series = [
    { name: "Passed", look: "passed" },
    { name: "Below the threshold", look: "failed" },
  ];
  return (
    <Card title="Scores" aside={`${counted(results.length, "exam")}, ${failures} below the threshold`}>
      <Columns
        series={series}
        columns={columns}
        axis={["0", "0.5", "1"]}
        line={{ at: threshold, label: `threshold ${threshold}` }}
      />
    </Card>
  );
}

const OUTCOMES: ExamResult["verdict"][] = ["validated", "failedHeldOut", "blocked", "failed"];

export function Verdicts({ insight: { results } }: { insight: Insight }): VNode {
  const times = results.map(({ at }) => localTime(Date.parse(at)));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  // The shortest period that lets every result fit.
  const days = Math.ceil((Math.floor(last / DAY) - Math.floor(first / DAY) + 1) / PERIODS);
  const period = last - first < (PERIODS - 1) * HOUR ? HOUR : days * DAY;
  const unit = Math.min(period, DAY);
  const end = (Math.floor(last / unit) + 1) * unit;
  const format = new Intl.DateTimeFormat(undefined, {
    month: "short",
    day: "numeric",
    hour: period === HOUR ? "numeric" : undefined,
    timeZone: "UTC",
  });

  const columns = Array.from({ length: PERIODS }, (_, i): Column => {
    const start = end - (PERIODS - i) * period;
    const within = results.filter((_, j) => (times[j] as number) >= start && (times[j] as number) < start + period);
    return {
      label: format.format(start),
      counts: OUTCOMES.map((outcome) => within.filter(({ verdict }) => verdict === outcome).length),
    };
  });
  const series = OUTCOMES.map((look) => ({
    look,
    name: look === "failed" ? "Failed the exam" : VERDICTS[look][0],
  }));
  return (
    <Card title="Verdicts over time" aside={`Each column is ${period === HOUR ? "an hour" : counted(days, "day")}`}>
      <Columns
        series={series}
        columns={columns}
        axis={[format.format(end - PERIODS * period), format.format(end - period)]}
      />
    </Card>
  );
}

/** Shifted so that its UTC day and hour are those on the supervisor's clock. */
const localTime = (time: number): number => time - new Date(time).getTimezoneOffset() * 60_000;
