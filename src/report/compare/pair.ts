// One arm against another: every metric and label, over all tasks and within each.
import { amountChange, type Change, rateChange } from "../../stats/change.ts";
import type { CountPair } from "../../stats/fisher.ts";
import { holm } from "../../stats/holm.ts";
import { smallestP } from "../../stats/sample-size.ts";
import { ALPHA, type Interval, type Stratum, sum } from "../../stats/stratum.ts";
import { wilson } from "../../stats/wilson.ts";
import { byMetricOrder, type Direction, type MetricInfo, metricInfo, SUCCESS } from "../metrics.ts";
import { type MetricResult, type MetricResults, type Pair, resultOf, type Verdict } from "./comparison.ts";
import { type Cell, knownCount, type Sample } from "./samples.ts";

/** With more tasks or baseline trials than this, only the primary metrics are compared within each task. */
const MOST_IN_FULL = { tasks: 100, trials: 10_000 };
/** A label with more values than this is an id, not a category. */
const MOST_CATEGORIES = 50;

export interface Rules {
  tasks: string[];
  primary: string[];
  /** How often the run looked at its data. The looks share the 5%. */
  looks: number;
  /** False when the values are not independent trials. */
  testable: boolean;
}

type CellPair = readonly [baseline: Cell, candidate: Cell];

export function comparePair(baseline: Sample, candidate: Sample, rules: Rules): Pair {
  const cells = cellPairs(baseline, candidate);
  const names = new Set(baseline.cells.flatMap((cell) => [...cell.values.keys()]));
  // A pipeline file that cannot be tested has not checked its replies either.
  if (!rules.testable && !rules.primary.includes(SUCCESS)) names.delete(SUCCESS);
  const infos = [...names].sort(byMetricOrder).map(metricInfo);
  const large = cells.length > MOST_IN_FULL.tasks || knownCount(baseline, SUCCESS) > MOST_IN_FULL.trials;
  const within = large ? infos.filter(({ name }) => rules.primary.includes(name)) : infos;
  const byTask = (cells.length > 1 ? cells : []).map((pair, index) => ({
    task: rules.tasks[index] ?? "",
    metrics: compareMetrics(within, [pair], rules),
  }));
  for (const { name } of within)
    adjust(
      byTask.map(({ metrics }) => resultOf(metrics, name)),
      "tasks",
      rules,
    );
  return {
    baseline: baseline.name,
    candidate: candidate.name,
    metrics: compareMetrics(infos, cells, rules),
    labels: compareLabels(cells, rules),
    byTask,
  };
}

/** Applies Holm's correction to a family of results, in place. */
export function adjust(family: (MetricResult | undefined)[], across: string, { looks }: Rules): void {
  const tested = family.filter((result) => result?.p != null) as (MetricResult & { p: number })[];
  const adjusted = holm(tested.map(({ p }) => Math.min(1, p * looks)));
  for (const [index, result] of tested.entries()) {
    const p = adjusted[index] ?? 1;
    const verdict = p <= ALPHA ? result.verdict : "inconclusive";
    result.adjusted = { p, verdict, across: looks > 1 ? `${across} and looks` : across };
  }
}

export function cellPairs(baseline: Sample, candidate: Sample): CellPair[] {
  return baseline.cells.map((cell, task) => [cell, candidate.cells[task] as Cell]);
}

/** The tasks in which both sides have values of a metric. */
export function strataOf(cells: CellPair[], metric: string): Stratum[] {
  return cells.flatMap(([a, b]) => {
    const [baseline, candidate] = [a.values.get(metric), b.values.get(metric)];
    return baseline && candidate ? { baseline, candidate } : [];
  });
}

function compareMetrics(infos: MetricInfo[], cells: CellPair[], rules: Rules): MetricResults {
  return Object.fromEntries(
    infos.flatMap((info) => {
      const strata = strataOf(cells, info.name);
      if (strata.length === 0) return [];
      if (info.name === SUCCESS) {
        const tables = cells.map(([a, b]) => ({ baseline: a.success, candidate: b.success }));
        return [[info.name, rateResult(info, tables, rules)]];
      }
      const sizes = strata.map(({ baseline, candidate }) => [baseline.length, candidate.length] as const);
      const test = `${strata.length > 1 ? "stratified " : ""}Mann-Whitney`;
      return [[info.name, toResult(info, amountChange(strata, ALPHA / rules.looks), test, sizes, rules)]];
    }),
  );
}

function compareLabels(cells: CellPair[], rules: Rules): Pair["labels"] {
  const names = new Set(cells.flatMap(([a, b]) => [...a.labels.keys()].filter((name) => b.labels.has(name))));
  return Object.fromEntries(
    [...names].sort().flatMap((name) => {
      const counts = cells.map((pair) =>
        pair.map((cell) => cell.labels.get(name) ?? new Map<string, number>()),
      );
      const values = [...new Set(counts.flat().flatMap((seen) => [...seen.keys()]))].sort();
      if (values.length > MOST_CATEGORIES) return [];
      const shares = values.map((value) => {
        const tables = counts.map((pair) => {
          const [baseline, candidate] = pair.map((seen) => ({
            hits: seen.get(value) ?? 0,
            total: sum([...seen.values()]),
          }));
          return { baseline, candidate } as CountPair;
        });
        const info = { name: `${name}=${value}`, label: value, unit: "rate", direction: "neutral" } as const;
        return rateResult(info, tables, rules);
      });
      // The shares of two values are one test, seen from both ends.
      if (shares.length > 2) adjust(shares, "values", rules);
      return [[name, Object.fromEntries(shares.map((share) => [share.label, share]))]];
    }),
  );
}

type Described = Pick<MetricInfo, "name" | "label" | "unit" | "direction">;

function rateResult(info: Described, given: CountPair[], rules: Rules): MetricResult {
  const tables = given.filter(({ baseline, candidate }) => baseline.total > 0 && candidate.total > 0);
  const alpha = ALPHA / rules.looks;
  const sizes = tables.map(({ baseline, candidate }) => [baseline.total, candidate.total] as const);
  const test = tables.length > 1 ? "Cochran-Mantel-Haenszel" : "Fisher";
  const result = toResult(info, rateChange(tables, alpha), test, sizes, rules);
  if (!rules.testable) return result;
  const around = (rate: number, total: number): Interval => wilson({ hits: rate * total, total }, alpha);
  result.baselineInterval = around(result.baseline, result.n[0]);
  result.candidateInterval = around(result.candidate, result.n[1]);
  return result;
}

function toResult(
  { name, label, unit, direction }: Described,
  { baseline, candidate, scale, change, estimate, interval, p, sign, exact }: Change,
  test: string,
  sizes: (readonly [number, number])[],
  { primary, looks, testable }: Rules,
): MetricResult {
  const moved = testable && p <= ALPHA / looks ? (sign > 0 ? "higher" : "lower") : null;
  return {
    label,
    unit,
    direction,
    primary: primary.includes(name),
    baseline,
    candidate,
    n: [sum(sizes.map(([n]) => n)), sum(sizes.map(([, m]) => m))],
    scale,
    change,
    estimate,
    interval: testable ? interval : null,
    // A sum of all the chances can fall short of 1 in its last digits.
    p: testable ? (p > 1 - 1e-12 ? 1 : p) : null,
    test: testable ? `${exact ? "exact" : "approximate"} ${test}` : null,
    verdict: verdictOf(moved, direction),
    moved,
    tooFew: !testable || (moved === null && smallestP(sizes) > ALPHA / looks),
    adjusted: null,
  };
}

function verdictOf(moved: MetricResult["moved"], direction: Direction): Verdict {
  if (moved === null || direction === "neutral") return "inconclusive";
  return moved === direction ? "better" : "worse";
}
