// What was spent, in words. A sum that is only a lower bound says so.
import type { ResultFile } from "../results/format.ts";
import { type Spend, spendOf } from "../usage/spend.ts";
import { atLeast, formatUsd, UNPRICED } from "./units.ts";

export const SCRIPTED_NOTICE =
  "SCRIPTED: the model was a script. Nothing was spent, and this is no measurement.";
export const CUT_CALLS_NOTICE = "Some calls were cut off, so their trials' tokens and cost are lower bounds.";

/** `$2.00`, `≥$2.00` or `unpriced`. */
export function spendText(spend: Spend): string {
  if (isAllUnpriced(spend)) return UNPRICED;
  return spend.hasUnpriced || spend.hasCutCalls ? atLeast(formatUsd(spend.usd)) : formatUsd(spend.usd);
}

export function spendSentence({ run, trials }: ResultFile): string {
  const spend = spendOf(trials);
  const reasons = [spend.hasUnpriced && "unpriced", spend.hasCutCalls && "cut off"].filter(Boolean);
  const amount =
    reasons.length > 0 && !isAllUnpriced(spend)
      ? `at least ${formatUsd(spend.usd)} (some calls were ${reasons.join(" or ")})`
      : spendText(spend);
  return `${run.scripted ? "Scripted cost" : "Spent"}, at list prices: ${amount}.`;
}

function isAllUnpriced({ usd, hasUnpriced }: Spend): boolean {
  return hasUnpriced && usd === 0;
}
