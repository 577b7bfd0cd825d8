// `--fail-on success,costUsd:10%`

import { ALPHA } from "../../stats/stratum.ts";
import { suggest } from "../../suggest.ts";
import { UserError } from "../../user-error.ts";
import { listedMetrics, metricInfo, SUCCESS } from "../metrics.ts";
import { nounOf } from "../wording.ts";
import { type Comparison, finalVerdict, type MetricResult, type Pair, resultOf } from "./comparison.ts";
import { cannotReach } from "./too-few.ts";
import { changePhrase, pIs } from "./wording.ts";

export interface Gate {
  metric: string;
  /** A share of the baseline; for success, points of the rate. From 0, so 10% is 0.1. */
  threshold: number;
}

export interface GateResult extends Gate {
  status: "passed" | "failed" | "unjudged";
  text: string;
}

export function parseGate(text: string): Gate {
  const [, metric, amount = "0"] = /^([^:]+?)\s*(?::\s*(\d*\.?\d+)\s*(?:%|pt))?$/.exec(text) ?? [];
  if (!metric)
    throw new UserError(
      `Cannot read --fail-on ${text}. Write a metric, or a metric and a percentage, as in costUsd:10%.`,
    );
  return { metric, threshold: Number(amount) / 100 };
}

/** A gate fails on a regression that is significant and over its threshold: in any arm, over all tasks or in one. */
export function judgeGate(comparison: Comparison, gate: Gate): GateResult {
  const { metric } = gate;
  const pairs = comparison.pairs.filter((pair) => pair.baseline === comparison.arms[0]?.name);
  assertGateable(metric, pairs);
  const ended = (status: GateResult["status"], why: string): GateResult => ({
    ...gate,
    status,
    text: `Gate ${metric} ${status === "unjudged" ? "cannot be judged" : status}: ${why}.`,
  });

  const regressions = pairs.flatMap((pair) =>
    [{ task: null, metrics: pair.metrics }, ...pair.byTask].flatMap(({ task, metrics }) => {
      const result = resultOf(metrics, metric);
      // Of two arms, the metric was named beforehand: the other primary metrics are no part of its family.
      const alone = task === null && pairs.length === 1;
      if (!result || (alone ? result.verdict : finalVerdict(result)) !== "worse") return [];
      const p = alone ? pIs(result.p ?? 1) : `adjusted ${pIs(result.adjusted?.p ?? 1)}`;
      return [
        {
          result,
          text: `${pair.candidate} has ${changePhrase(metric, result)}${task ? ` in ${task}` : ""} (${p})`,
        },
      ];
    }),
  );
  const over = regressions.find(
    ({ result }) => gate.threshold === 0 || loss(metric, result) > gate.threshold + 1e-12,
  );
  if (over) return ended("failed", over.text);
  if (comparison.noVerdict) return ended("unjudged", comparison.noVerdict);
  const level = (comparison.sequential?.level ?? ALPHA) / comparison.pairs.length;
  const blind = pairs.find((pair) => cannotReach(level, pair, metric));
  if (blind)
    return ended(
      "unjudged",
      `too few trials of ${blind.baseline} and ${blind.candidate} were scored with a known ${nounOf(metric)}`,
    );
  const [small] = regressions;
  return ended(
    "passed",
    small ? `${small.text}, which is within the threshold` : "no significant regression",
  );
}

function assertGateable(metric: string, pairs: Pair[]): void {
  const known = new Set([...pairs.flatMap((pair) => Object.keys(pair.metrics)), ...listedMetrics()]);
  if (!known.has(metric))
    throw new UserError(`--fail-on: there is no metric "${metric}". ${suggest(metric, known)}`);
  if (metricInfo(metric).direction === "neutral") {
    throw new UserError(`--fail-on: ${metric} has no good or bad direction, so it cannot regress.`);
  }
}

function loss(metric: string, { baseline, candidate, direction }: MetricResult): number {
  const worsening = direction === "lower" ? candidate - baseline : baseline - candidate;
  return metric === SUCCESS || worsening === 0 ? worsening : worsening / Math.abs(baseline);
}
