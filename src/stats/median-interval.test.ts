import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { medianInterval } from "./median-interval.ts";

describe("the interval of a median", () => {
  test.each([
    [5, [1, 5], 0.9375],
    [6, [1, 6], 0.96875],
    [10, [2, 9], 0.97852],
    [100, [40, 61], 0.9648],
  ])("of the numbers up to %d is the binomial table's", (count, interval, confidence) => {
    const values = Array.from({ length: count }, (_, index) => count - index);
    expect(medianInterval(values)).toEqual({ interval, confidence: expect.closeTo(confidence, 4) });
  });

  test("is symmetric, and from six values on at least 95% sure", () => {
    expect(medianInterval([7])).toBeNull();
    const holds = (count) => {
      const { interval, confidence } = medianInterval(Array.from({ length: count }, (_, index) => index));
      return interval[0] + interval[1] === count - 1 && interval[0] < interval[1] && confidence >= 0.95;
    };
    fc.assert(fc.property(fc.integer({ min: 6, max: 5000 }), holds), { seed: 1, numRuns: 30 });
  });
});
