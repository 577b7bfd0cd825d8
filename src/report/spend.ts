import type { Metrics } from "../results/format.ts";
import { formatUsd, UNPRICED } from "./units.ts";

export const CUT_CALLS_NOTICE = "Some calls were cut off, so their trials' tokens and cost are lower bounds.";

/** What trials have spent at list prices, whatever their outcome, and with their repair rounds. */
export interface Spend {
  /** The part that is known. */
  usd: number;
  hasUnpriced: boolean;
  /** The usage of a call that broke off is only what had been seen by then. */
  hasCutCalls: boolean;
}

export function spendOf(trials: { metrics: Metrics }[]): Spend {
  const spend = { usd: 0, hasUnpriced: false, hasCutCalls: false };
  for (const { metrics } of trials) {
    spend.usd += (metrics.costUsd ?? 0) + (metrics.repairCostUsd ?? 0);
    spend.hasUnpriced ||= metrics.costUsd === null || metrics.repairCostUsd === null;
    spend.hasCutCalls ||= Boolean(metrics.cutCalls);
  }
  return spend;
}

/** `$2.00`, `≥$2.00` or `unpriced`. */
export function spendText({ usd, hasUnpriced, hasCutCalls }: Spend): string {
  if (hasUnpriced && usd === 0) return UNPRICED;
  return `${hasUnpriced || hasCutCalls ? "≥" : ""}${formatUsd(usd)}`;
}

/** The same for a sentence, which has room to say why a sum is a lower bound. */
export function spendPhrase(spend: Spend): string {
  const text = spendText(spend);
  const reasons = [spend.hasUnpriced && "unpriced", spend.hasCutCalls && "cut off"].filter(Boolean);
  return text.startsWith("≥") ? `at least ${text.slice(1)} (some calls were ${reasons.join(" or ")})` : text;
}
