// From the calls of one conversation to the steps of ATIF, Harbor's Agent Trajectory Interchange Format.
import type { CallContent } from "../store/calls.ts";
import type { Usage } from "../usage/buckets.ts";
import type { Call } from "../usage/call.ts";
import { type Json, replyItems, requestItems, type WireItem } from "./wire-items.ts";

interface AtifResult {
  source_call_id: string;
  content?: string;
  subagent_trajectory_ref?: { trajectory_id: string }[];
  extra?: Json;
}

export interface AtifStep {
  step_id: number;
  timestamp: string;
  source: "system" | "user" | "agent";
  message: string;
  model_name?: string;
  reasoning_content?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: Json }[];
  observation?: { results: AtifResult[] };
  metrics?: ReturnType<typeof metricsOf>;
  llm_call_count?: number;
  extra?: Json;
}

export type RecordedCall = Call & CallContent;

interface AtifMetrics {
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  cost_usd: number | undefined;
  extra: Json;
}

/** ATIF's prompt tokens include those read from the cache and written to it. */
export function metricsOf(
  usage: Omit<Usage, "webSearches" | "cacheWrite1hTokens">,
  costUsd: number | null,
): AtifMetrics {
  return {
    prompt_tokens: usage.inputTokens + usage.cacheWriteTokens + usage.cacheReadTokens,
    completion_tokens: usage.outputTokens,
    cached_tokens: usage.cacheReadTokens,
    cost_usd: costUsd ?? undefined,
    extra: { cache_creation_input_tokens: usage.cacheWriteTokens },
  };
}

/** Each call is one step of the agent's. Before it come what its request was the first to say. */
export function stepsOf(calls: Iterable<RecordedCall>): AtifStep[] {
  const steps: AtifStep[] = [];
  const awaited = new Map<string, AtifStep>();
  let last: { told: Tally; hasAnswer: boolean; phase: string | null } = {
    told: new Map(),
    hasAnswer: false,
    phase: null,
  };
  const observe = (items: WireItem[]): void => {
    for (const item of items) {
      const step = item.kind === "result" && awaited.get(item.id);
      if (!step) continue;
      awaited.delete(item.id);
      step.observation ??= { results: [] };
      step.observation.results.push({
        source_call_id: item.id,
        content: item.text,
        extra: item.isError ? { is_error: true } : undefined,
      });
    }
  };

  for (const call of calls) {
    const common = {
      timestamp: call.startedAt,
      extra: call.step === null ? undefined : { phase: call.step },
    };
    const asked = requestItems(call.request);
    observe(asked);
    const hasHistory = asked.some(({ kind }) => kind === "assistant" || kind === "call");
    const isFresh = !hasHistory && (last.hasAnswer || last.phase !== call.step);
    const { told, news } = newlyTold(asked, isFresh ? new Map() : last.told);
    for (const { kind, text } of news)
      steps.push({ step_id: steps.length + 1, source: kind, message: text, ...common });
    last = { told, hasAnswer: call.status === "answered", phase: call.step };
    if (call.status === "refused" && call.reply === null) continue;

    const answer = replyItems(call.reply);
    const textOf = (wanted: WireItem["kind"]): string =>
      answer.flatMap((item) => (item.kind === wanted && "text" in item && item.text) || []).join("\n\n");
    const toolCalls = answer.filter((item) => item.kind === "call");
    const step: AtifStep = {
      step_id: steps.length + 1,
      source: "agent",
      message: textOf("assistant"),
      ...common,
      model_name: call.model,
      reasoning_content: textOf("reasoning") || undefined,
      tool_calls:
        toolCalls.length === 0
          ? undefined
          : toolCalls.map(({ id, name, input }) => ({
              tool_call_id: id,
              function_name: name,
              arguments: input,
            })),
      metrics: metricsOf(call, call.costUsd),
      llm_call_count: 1,
      ...(call.status !== "answered" && {
        extra: { ...common.extra, status: call.status, error: call.error },
      }),
    };
    steps.push(step);
    for (const { id } of toolCalls) awaited.set(id, step);
    // A tool that the API runs itself has its result in the same reply.
    observe(answer);
  }
  return steps;
}

/** How often each text of the system or the user is in a request. */
type Tally = Map<string, number>;
type Told = { kind: "system" | "user"; text: string };

/** What a request says that the one before did not, with neighbours of one speaker joined. */
function newlyTold(items: WireItem[], before: Tally): { told: Tally; news: Told[] } {
  const told: Tally = new Map();
  const news: Told[] = [];
  for (const item of items) {
    if (item.kind !== "system" && item.kind !== "user") continue;
    const count = (told.get(item.text) ?? 0) + 1;
    told.set(item.text, count);
    if (count <= (before.get(item.text) ?? 0)) continue;
    const previous = news.at(-1);
    if (previous?.kind === item.kind) previous.text += `\n\n${item.text}`;
    else news.push({ kind: item.kind, text: item.text });
  }
  return { told, news };
}
