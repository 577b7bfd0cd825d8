// For an inconclusive metric: what these trials could have missed, and what would settle it.
import {
  detectableRateChange,
  detectableShift,
  fewestTrials,
  pooledSpread,
  trialsForRates,
  trialsForShift,
} from "../../stats/sample-size.ts";
import { type Stratum, weightOf } from "../../stats/stratum.ts";
import { SUCCESS } from "../metrics.ts";
import { scoredCostUsd } from "./arm-summary.ts";
import type { MetricResult, Outlook } from "./comparison.ts";
import { cellPairs, strataOf } from "./pair.ts";
import { knownCount, type Sample } from "./samples.ts";

/** Without a floor, an observed change near 0 would ask for trials without end. */
const LEAST_TARGET = 0.1;

type Plan = Pick<Outlook, "detectable" | "target"> & { trials: number };

/** `alpha` is the level that the test must reach, after adjustment. Undefined when the spread is unknown. */
export function outlookOf(
  metric: string,
  result: MetricResult,
  arms: [baseline: Sample, candidate: Sample],
  alpha: number,
): Outlook | undefined {
  const strata = strataOf(cellPairs(...arms), metric);
  const have = 2 * weightOf(...result.n);
  const plan = metric === SUCCESS ? planRate(result, have, alpha) : planAmount(result, strata, have, alpha);
  if (!plan) return undefined;

  const fewest = fewestTrials(alpha, strata.length);
  const needed = Math.max(fewest, plan.trials / strata.length);
  const moreTrials = Math.max(1, Math.ceil(needed - have / strata.length));
  const roundUsd = arms.reduce<number | null>((total, arm) => {
    const usd = scoredCostUsd(arm);
    return total === null || usd === null ? null : total + (usd / knownCount(arm, SUCCESS)) * strata.length;
  }, 0);
  return {
    detectable: have / strata.length + 1e-9 < fewest ? null : plan.detectable,
    target: plan.target,
    moreTrials,
    moreCostUsd: roundUsd === null ? null : roundUsd * moreTrials,
  };
}

function planRate({ baseline, change }: MetricResult, have: number, alpha: number): Plan {
  const target = Math.abs(change) >= LEAST_TARGET ? change : baseline >= 0.5 ? -LEAST_TARGET : LEAST_TARGET;
  return {
    detectable: detectableRateChange(have, baseline, alpha),
    target,
    trials: trialsForRates(baseline, Math.min(1, Math.max(0, baseline + target)), alpha),
  };
}

function planAmount(result: MetricResult, strata: Stratum[], have: number, alpha: number): Plan | undefined {
  const ratio = result.scale === "ratio";
  const [forth, back] = ratio ? [Math.log, Math.exp] : [Number, Number];
  const spread = pooledSpread(strata, forth);
  const least = ratio ? Math.log(1 + LEAST_TARGET) : LEAST_TARGET * Math.abs(result.baseline) || spread;
  if (!spread || !least) return undefined;
  const shift = Math.abs(forth(result.change)) >= least ? forth(result.change) : least;
  const detectable = detectableShift(have, spread, alpha);
  return {
    detectable: detectable === null ? null : back(detectable),
    target: back(shift),
    trials: trialsForShift(shift, spread, alpha),
  };
}
