// The parts that both layouts are made of.
import { ALPHA, type Interval } from "../../stats/stratum.ts";
import { formatRate, metricInfo } from "../metrics.ts";
import { MISSING } from "../units.ts";
import type { MetricResult, Pair } from "./comparison.ts";
import { formatChange, formatInterval, formatP, pIs } from "./wording.ts";

export type Block =
  | { kind: "warnings" | "headline" | "list"; lines: string[] }
  /** The first and last columns are text. A row of one cell is a subheading. */
  | { kind: "table"; head: string[]; rows: string[][]; footer: string }
  | { kind: "plots"; metrics: string[] };

/** Baseline, candidate, change, interval, p and verdict. */
export function resultCells(metric: string, result: MetricResult, adjusted = false): string[] {
  const { format } = metricInfo(metric);
  return [
    format(result.baseline),
    format(result.candidate),
    formatChange(metric, result),
    formatInterval(metric, result),
    formatP(adjusted ? (result.adjusted?.p ?? null) : result.p),
    verdictWord(result, adjusted),
  ];
}

/** A metric without a good direction is said to be higher or lower. */
export function verdictWord(result: MetricResult, adjusted: boolean): string {
  if (result.p === null) return MISSING;
  if (!result.moved || (adjusted && (result.adjusted?.p ?? 0) > ALPHA)) return "inconclusive";
  return result.direction === "neutral" ? result.moved : result.verdict;
}

/** For each label, the value whose share changed most surely, with each side's Wilson interval. */
export function shareLines({ baseline, candidate, labels }: Pair): string[] {
  return Object.entries(labels).flatMap(([label, values]) => {
    const [share] = Object.values(values).sort((a, b) => (a.p ?? 1) - (b.p ?? 1) || b.baseline - a.baseline);
    if (share?.p == null) return [];
    const isClear = verdictWord(share, true) !== "inconclusive";
    // A study has many items of acceptance, and their rows are in the table.
    if (!isClear && label.startsWith("acceptance.")) return [];
    const side = (rate: number, interval: Interval | undefined, arm: string): string =>
      `${formatRate(rate)} (${interval?.map(formatRate).join(" to ")}) in ${arm}`;
    const test = share.adjusted
      ? `${pIs(share.adjusted.p)} across all ${Object.keys(values).length} values`
      : pIs(share.p);
    const finding = isClear ? "A change" : "No clear change";
    return `${finding} in ${label} (exploratory, ${test}): ${share.label} has ${side(share.baseline, share.baselineInterval, baseline)} and ${side(share.candidate, share.candidateInterval, candidate)}.`;
  });
}
