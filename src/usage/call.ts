import { addUsage, NO_USAGE, totalTokens, type Usage } from "./buckets.ts";

/** One model call, as the gateway saw it. */
export interface Call extends Usage {
  /** The task's step, for a task that has several. */
  step: string | null;
  /** `side` calls are the agent's housekeeping, such as titles. Only `main` calls are turns. */
  role: "main" | "subagent" | "side";
  subagent: string | null;
  model: string;
  /**
   * `cut`: the reply broke off, so the usage is a lower bound: what had been seen by then, which from OpenAI
   * is nothing. `refused`: the API answered with an error.
   */
  status: "open" | "answered" | "cut" | "refused";
  httpStatus: number | null;
  error: string | null;
  /** List price on the day of the call; null for an unpriced model. */
  costUsd: number | null;
  startedAt: string;
  firstTokenMs: number | null;
  durationMs: number | null;
  /** The names of the tools that the reply called, in order. */
  tools: string[];
}

/** The `step` of the calls in a repair round. */
export const REPAIR_STEP = "(repair)";
const PER_STEP =
  /^(totalTokens|inputTokens|outputTokens|cacheWriteTokens|cacheReadTokens|costUsd|turns|toolCalls)$/;

/**
 * A trial's metrics that follow from its calls alone: the totals, and each step's part as `costUsd.<step>`.
 * A repair round is in neither, and has two metrics of its own. Its cut calls do count, since they too
 * make what was spent a lower bound.
 */
export function callMetrics(calls: Call[]): Record<string, number | null> {
  const metrics = totalCalls(calls.filter((call) => call.step !== REPAIR_STEP));
  for (const [step, own] of Map.groupBy(calls, (call) => call.step)) {
    if (step === null) continue;
    const totals = totalCalls(own);
    if (step === REPAIR_STEP)
      Object.assign(metrics, {
        repairTokens: totals.totalTokens,
        repairCostUsd: totals.costUsd,
        cutCalls: (metrics.cutCalls ?? 0) + (totals.cutCalls ?? 0),
      });
    else
      for (const [name, value] of Object.entries(totals))
        if (PER_STEP.test(name)) metrics[`${name}.${step}`] = value;
  }
  return metrics;
}

export function totalCalls(calls: Call[]): Record<string, number | null> {
  const usage = calls.reduce<Usage>(addUsage, NO_USAGE);
  const answered = calls.filter((call) => call.status === "answered");
  const sum = (values: (number | null)[]): number | null =>
    values.reduce((total, value) => (total === null || value === null ? null : total + value), 0);
  const mean = (values: (number | null)[]): number | null => {
    const known = values.filter((value) => value !== null);
    return known.length === 0 ? null : known.reduce((a, b) => a + b) / known.length;
  };
  const costUsd = sum(calls.map((call) => call.costUsd));
  return {
    inputTokens: usage.inputTokens,
    outputTokens: usage.outputTokens,
    cacheWriteTokens: usage.cacheWriteTokens,
    cacheWrite1hTokens: usage.cacheWrite1hTokens,
    cacheReadTokens: usage.cacheReadTokens,
    totalTokens: totalTokens(usage),
    // Rounding drops only the noise of binary fractions: the cheapest token costs a hundred times more.
    costUsd: costUsd === null ? null : Math.round(costUsd * 1e10) / 1e10,
    turns: answered.filter((call) => call.role === "main").length,
    modelCalls: answered.length,
    cutCalls: calls.filter((call) => call.status === "cut").length,
    toolCalls: answered.reduce((total, call) => total + call.tools.length, 0),
    firstTokenMs: mean(answered.map((call) => call.firstTokenMs)),
    modelLatencyMs: mean(answered.map((call) => call.durationMs)),
  };
}
