import { isScored, type RunSettings } from "../results/format.ts";
import type { Store } from "../store/store.ts";
import type { StoredTrial } from "../store/trials.ts";
import type { Resumption } from "./scheduler.ts";
import { slotKey, slotsOf } from "./slots.ts";
import { awaitsGrade } from "./trial/outcome.ts";

/**
 * What is left of a stored run: the slots that were never tried or were cancelled and, if asked, those that
 * ended in an error. A scored trial is never run again, and one whose agent had finished is only graded.
 */
export function whatIsLeft(
  store: Store,
  runId: string,
  settings: RunSettings,
  retryErrors: boolean,
): Resumption {
  const latest = latestAttempts(store, runId);
  const slots = [...slotsOf(settings)].flatMap((slot): Resumption["slots"] => {
    const last = latest.get(slotKey(slot));
    if (!last) return [slot];
    if (isScored(last.outcome) || (last.outcome === "error" && !retryErrors)) return [];
    return [awaitsGrade(last.details) ? { ...slot, reopen: last.id } : slot];
  });
  return { runId, slots };
}

/** By `slotKey`. */
export function latestAttempts(store: Store, runId: string): Map<string, StoredTrial> {
  return new Map(store.trials.list(runId).map((trial) => [slotKey(trial), trial]));
}
