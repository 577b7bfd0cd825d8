import { expect, test } from "bun:test";
import { NO_USAGE } from "./buckets.ts";
import { Prices } from "./prices.ts";

const cost = (model, usage, { at = "2026-12-01", own, terms } = {}) =>
  new Prices(own).costUsd({ model, at: new Date(at), terms }, { ...NO_USAGE, ...usage });

test("one-hour cache writes have their own price", () => {
  expect(cost("claude-opus-5-5", { cacheWriteTokens: 1e6 })).toBe(5);
  expect(cost("claude-opus-5-5[1m]", { cacheWriteTokens: 1e6, cacheWrite1hTokens: 1e6 })).toBe(8);
});

test("input plus cache picks one tier for the whole request", () => {
  const usage = { inputTokens: 50_000, outputTokens: 1e6 };
  expect(cost("claude-haiku-5-5", { ...usage, cacheReadTokens: 50_000 })).toBeCloseTo(0.5055, 10);
  expect(cost("claude-haiku-5-5", { ...usage, cacheReadTokens: 60_000 })).toBeCloseTo(2.528, 10);
});

test("a price depends on the day", () => {
  expect(cost("claude-sonnet-5", { outputTokens: 1e6 }, { at: "2026-08-15" })).toBe(15);
  expect(cost("claude-sonnet-5", { outputTokens: 1e6 }, { at: "2026-09-25" })).toBe(10);
});

test("an unknown model or bucket is unpriced until the user prices it", () => {
  const own = { "house-model": { input: 1, output: 2 } };
  expect(cost("house-model", { inputTokens: 1e6 })).toBeNull();
  expect(cost("claude-opus-5-5", { inputTokens: 1 }, { terms: { tier: "ultrafast" } })).toBeNull();
  expect(cost("house-model", { inputTokens: 1e6, outputTokens: 1e6 }, { own })).toBe(3);
  expect(cost("house-model", { cacheReadTokens: 1 }, { own })).toBeNull();
});

// The expected figures are what Claude Code 2.1.358 reports for the same usage.
test("fast mode doubles the price of tokens, and US-only inference adds a tenth, but not to searches", () => {
  const usage = { inputTokens: 1000, outputTokens: 1000 };
  const [fast, usOnly] = [{ terms: { fastMode: true } }, { terms: { usOnly: true } }];
  expect(cost("claude-opus-5-5", { ...usage, cacheReadTokens: 10_000 }, fast)).toBeCloseTo(0.052, 10);
  expect(cost("claude-opus-5-5", { ...usage, webSearches: 1 }, usOnly)).toBeCloseTo(0.0364, 10);
  expect(cost("claude-opus-4-6", usage, fast)).toBeNull();
});

test.each([
  ["claude-opus-5-6", 0.026],
  ["claude-sonnet-5-6", 0.013],
  ["claude-fable-5-2", 0.05],
])("%s, which an alias of Claude Code can name, has a price", (model, usd) => {
  expect(cost(model, { inputTokens: 1000, outputTokens: 1000, cacheReadTokens: 10_000 })).toBeCloseTo(
    usd,
    10,
  );
});
