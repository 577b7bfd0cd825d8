// What the price library lacks about Claude. Each figure agrees with the costs that Claude Code itself reports.
import type { ModelPrice } from "@pydantic/genai-prices";

export const US_ONLY_FACTOR = 1.1;

/** Fast mode on any other model is unpriced. */
export const FAST_MODE_FACTORS = new Map(
  ["claude-opus-4-8", "claude-opus-5", "claude-opus-5-5", "claude-opus-5-6", "claude-fable-5-2"].map((id) => [
    id,
    2,
  ]),
);

/** Used only until the library has them. */
export const NEWER_PRICES = new Map([
  ["claude-opus-5-6", claudePrice({ input: 4, output: 20, cacheRead: 0.2 })],
  ["claude-sonnet-5-6", claudePrice({ input: 2, output: 10, cacheRead: 0.1 })],
  ["claude-fable-5-2", claudePrice({ input: 8, output: 40, cacheRead: 0.2 })],
]);

/**
 * Claude Code's totals had Sonnet 5 at its regular price, though an introductory one applied and later became
 * permanent. Logs of that time which lack totals are priced alike, so that the two kinds can be compared.
 */
export function supersededPrice(id: string, at: Date): ModelPrice | undefined {
  const applies = id === "claude-sonnet-5" && at < new Date("2026-09-25");
  return applies ? claudePrice({ input: 3, output: 15, cacheRead: 0.3 }) : undefined;
}

function claudePrice({
  input,
  output,
  cacheRead,
}: Record<"input" | "output" | "cacheRead", number>): ModelPrice {
  return {
    input_mtok: input,
    output_mtok: output,
    cache_write_mtok: input * 1.25,
    cache_write_1h_mtok: input * 2,
    cache_read_mtok: cacheRead,
    web_searches_kcount: 10,
  };
}
