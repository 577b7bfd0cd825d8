// What follows an inconclusive headline.
import { formatUsd } from "../units.ts";
import { plural } from "../wording.ts";
import { type Facts, resultOf } from "./comparison.ts";
import { formatChange } from "./wording.ts";

/** A line for each primary metric that is still open. With several arms, the one nearest to a verdict stands for all. */
export function adviceOf(facts: Facts): string[] {
  return facts.primary.flatMap((metric) => {
    const [open] = facts.pairs
      .flatMap((pair) => {
        const result = resultOf(pair.metrics, metric);
        return result?.outlook ? [{ pair, result, outlook: result.outlook }] : [];
      })
      .sort((a, b) => a.outlook.moreTrials - b.outlook.moreTrials);
    if (!open) return [];
    const { pair, result, outlook } = open;
    const change = (value: number): string => formatChange(metric, result, value);
    const missed =
      outlook.detectable === null
        ? "even a very large change could have been missed"
        : `a change under ${change(outlook.detectable).replace("+", "")} could have been missed`;
    const cost = outlook.moreCostUsd === null ? "" : ` (${roughUsd(outlook.moreCostUsd)})`;
    const subject = facts.ranking
      ? `${result.label}, ${pair.candidate} against ${pair.baseline}`
      : result.label;
    const more = `${plural(outlook.moreTrials, "more trial")} ${perCell(facts)}${cost}`;
    return [`${subject}: ${missed}. About ${more} would settle a change of ${change(outlook.target)}.`];
  });
}

export function perCell({ tasks }: Facts): string {
  return tasks.length > 1 ? "an arm and task" : "an arm";
}

function roughUsd(usd: number): string {
  return usd >= 10
    ? `$${Number(usd.toPrecision(2))}`
    : formatUsd(Number(usd.toPrecision(2))).replace(/(\.\d\d)00$/, "$1");
}
