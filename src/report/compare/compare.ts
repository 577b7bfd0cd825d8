import type { Source } from "../../results/source.ts";
import { holm } from "../../stats/holm.ts";
import { kruskalWallis } from "../../stats/kruskal-wallis.ts";
import { plannedLooks } from "../../stats/sequential.ts";
import { ALPHA } from "../../stats/stratum.ts";
import { suggest } from "../../suggest.ts";
import { UserError } from "../../user-error.ts";
import { metricInfo, SUCCESS } from "../metrics.ts";
import { listOf } from "../wording.ts";
import { adviceOf } from "./advice.ts";
import { summarise } from "./arm-summary.ts";
import { matchSides } from "./comparable.ts";
import { type Comparison, type Pair, resultOf } from "./comparison.ts";
import { headlineOf, levelOf } from "./headline.ts";
import { notesOn } from "./notes.ts";
import { outlookOf } from "./outlook.ts";
import { adjust, comparePair, type Rules } from "./pair.ts";
import { isComplete, knownCount, type Sample, sampleOf } from "./samples.ts";
import { type Input, type Side, sidesOf } from "./sides.ts";

export interface CompareOptions {
  /** Compare even what was measured differently, with a warning. */
  force?: boolean;
  /** The arm that the others are compared with; by default the first. */
  baseline?: string;
  /** With several arms, test every pair, not only each against the baseline. */
  allPairs?: boolean;
  /** The metric that orders several arms; by default success, then the first primary amount. */
  rankBy?: string;
}

export const SCRIPTED = "SCRIPTED: the model was a script, so this is no measurement.";

/** Compares the arms of one input, or several inputs with the first. Throws a `UserError` for what cannot be compared. */
export function compare(inputs: Input[], options: CompareOptions = {}): Comparison {
  const { sides, tasks, forced, notes, scripted } = matchSides(
    sidesOf(inputs, options.baseline),
    options.force ?? false,
  );
  const samples = sides.map((side) =>
    sampleOf(
      side.name,
      tasks.map((task) => side.tasks.get(task)?.trials ?? []),
    ),
  );
  const sources = [...new Set(sides.map(({ source }) => source))];
  const sequential = sequentialOf(sources);
  const noVerdict = sources.find(({ origin }) => origin?.noVerdict)?.origin?.noVerdict ?? null;
  const primary = primaryMetrics(sources, samples, sequential?.metric);
  const rules: Rules = { tasks, primary, looks: sequential?.looks ?? 1, testable: noVerdict === null };

  const couples = samples
    .slice(0, options.allPairs ? -1 : 1)
    .flatMap((first, index) => samples.slice(index + 1).map((second): [Sample, Sample] => [first, second]));
  const pairs = couples.map((couple) => comparePair(...couple, rules));
  adjustFamilies(pairs, rules);
  const ranking = samples.length > 2 ? rank(samples, pairs, primary, options.rankBy) : null;

  const { shared, own } = splitSettings(sides);
  const plotted = [...new Set([...primary, ...(ranking ? [ranking.by] : [])])].filter(
    (metric) => metric !== SUCCESS,
  );
  const context = {
    baseline: samples[0] as Sample,
    plotted: rules.testable ? plotted : [],
    alpha: ALPHA / rules.looks,
    testable: rules.testable,
  };

  const facts = {
    format: "agentbench-compare/1" as const,
    warnings: [
      ...(scripted ? [SCRIPTED] : []),
      ...(forced.length > 0 ? [`WARNING: forced, although ${listOf(forced)}.`] : []),
    ],
    notes: [...new Set([...notes, ...notesOn(sides, samples, tasks)])],
    scripted,
    forced,
    noVerdict,
    tasks,
    settings: shared,
    arms: samples.map((sample, index) => summarise(sample, { ...context, settings: own[index] ?? {} })),
    primary,
    pairs,
    ranking,
    overall: ranking && rules.testable ? overallTests(samples, rules) : {},
    sequential,
  };
  for (const [index, couple] of couples.entries()) {
    for (const metric of primary) {
      const result = resultOf(pairs[index]?.metrics ?? {}, metric);
      if (result?.adjusted && result.adjusted.p > ALPHA)
        result.outlook = outlookOf(metric, result, couple, levelOf(facts));
    }
  }
  return { headline: headlineOf(facts), advice: adviceOf(facts), ...facts };
}

function sequentialOf(sources: Source[]): Comparison["sequential"] {
  const runs = sources.map(({ run }) => run).filter((run) => run.untilDecided);
  const designs = new Map(
    runs.map((run) => [run.id, { cap: run.iterations ?? 1, tasks: run.tasks.length, arms: run.arms.length }]),
  );
  // Two runs that each stopped when they chose could have met at any pair of their looks.
  const looks = [...designs.values()].reduce((product, design) => product * plannedLooks(design).length, 1);
  const metric = runs[0]?.untilDecided;
  return metric ? { metric, looks, level: ALPHA / looks } : null;
}

/** A run that stopped on a metric named it beforehand, so that metric alone is primary. */
function primaryMetrics(sources: Source[], samples: Sample[], declared?: string): string[] {
  const scored = samples.filter((sample) => knownCount(sample, SUCCESS) > 0);
  const known = (metric: string): boolean =>
    scored.filter((sample) => knownCount(sample, metric) > 0).length > 1;
  if (declared && known(declared)) return [declared];
  if (sources.every(({ run }) => run.kind === "pipeline")) {
    // Each scenario is judged by the first of these that it has.
    const speeds = ["latencyMedianMs", "opsPerSec", "startupMs"].filter(known);
    const used = scored.flatMap(({ cells }) =>
      cells.map(({ values }) => speeds.find((name) => values.has(name))),
    );
    return speeds.filter((name) => used.includes(name));
  }
  const spend = ["costUsd", "totalTokens"].filter(known);
  const complete = spend.find((metric) => scored.every((sample) => isComplete(sample, metric)));
  return [SUCCESS, complete ?? spend.at(-1) ?? "costUsd", "durationMs"].filter(known);
}

/** Two arms make one family of their primary metrics. Several arms make a family of each metric. */
function adjustFamilies(pairs: Pair[], rules: Rules): void {
  const [only] = pairs;
  if (only && pairs.length === 1) {
    adjust(
      rules.primary.map((metric) => resultOf(only.metrics, metric)),
      "primary metrics",
      rules,
    );
    return;
  }
  for (const metric of new Set(pairs.flatMap(({ metrics }) => Object.keys(metrics)))) {
    adjust(
      pairs.map(({ metrics }) => resultOf(metrics, metric)),
      "arms",
      rules,
    );
  }
}

function overallTests(samples: Sample[], { tasks, primary, looks }: Rules): Comparison["overall"] {
  const tests = primary.map((metric) =>
    kruskalWallis(
      tasks.map((_, task) =>
        samples.map(({ cells }) => cells[task]?.values.get(metric) ?? new Float64Array()),
      ),
    ),
  );
  const adjusted = holm(tests.map(({ p }) => Math.min(1, p * looks)));
  return Object.fromEntries(
    tests.map((test, index) => [primary[index], { ...test, adjustedP: adjusted[index] ?? 1 }]),
  );
}

function rank(samples: Sample[], pairs: Pair[], primary: string[], rankBy?: string): Comparison["ranking"] {
  const metrics = new Set(pairs.flatMap((pair) => Object.keys(pair.metrics)));
  if (rankBy !== undefined && !metrics.has(rankBy)) {
    throw new UserError(`The arms share no metric "${rankBy}" to rank by. ${suggest(rankBy, metrics)}`);
  }
  const by = rankBy ?? primary.find((metric) => metric !== SUCCESS) ?? SUCCESS;
  /** Lower is better, and the baseline is 0. Changes, unlike the arms' own figures, allow for the mix of tasks. */
  const standing = (arm: number, metric: string): number => {
    const result = resultOf(pairs[Math.max(0, arm - 1)]?.metrics ?? {}, metric);
    if (arm === 0) return 0;
    if (!result) return Number.MAX_VALUE;
    const change =
      result.scale === "ratio" ? result.change - 1 : result.change / (Math.abs(result.baseline) || 1);
    return Number((metricInfo(metric).direction === "higher" ? -change : change).toFixed(12));
  };
  const order = (a: number, b: number, metric: string): number => standing(a, metric) - standing(b, metric);
  const places = [...samples.keys()].sort((a, b) => (rankBy ? 0 : order(a, b, SUCCESS)) || order(a, b, by));
  return { by, arms: places.map((arm) => samples[arm]?.name ?? "") };
}

function splitSettings(sides: Side[]): { shared: Record<string, string>; own: Record<string, string>[] } {
  const isShared = ([key, value]: [string, string]): boolean =>
    sides.every(({ settings }) => settings[key] === value);
  return {
    shared: Object.fromEntries(Object.entries(sides[0]?.settings ?? {}).filter(isShared)),
    own: sides.map(({ settings }) =>
      Object.fromEntries(Object.entries(settings).filter((entry) => !isShared(entry))),
    ),
  };
}
