// An arm's scored trials as sorted columns, which is what the tests take.
import { isScored } from "../../results/format.ts";
import type { SourceTrial } from "../../results/source.ts";
import type { Count } from "../../stats/fisher.ts";
import { type Spend, spendOf } from "../../usage/spend.ts";
import { SUCCESS } from "../metrics.ts";
import type { ArmSummary } from "./comparison.ts";

/** One arm's scored trials of one task. */
export interface Cell {
  success: Count;
  /** The known values of each metric, sorted upwards. Success is among them, as 0 and 1. */
  values: Map<string, Float64Array>;
  /** How often each value of each label came up. */
  labels: Map<string, Map<string, number>>;
}

export interface Sample {
  name: string;
  /** In the order of the comparison's tasks. */
  cells: Cell[];
  outcomes: ArmSummary["outcomes"];
  /** Of all its trials, scored or not. */
  spend: Spend;
}

export function sampleOf(name: string, tasks: SourceTrial[][]): Sample {
  const outcomes = { passed: 0, failed: 0, capped: 0, error: 0, cancelled: 0, superseded: 0 };
  const cells = tasks.map((trials) => {
    const isLast = lastAttempts(trials);
    const scored = trials.filter((trial) => {
      const superseded = isScored(trial.outcome) && !isLast(trial);
      outcomes[superseded ? "superseded" : trial.outcome]++;
      return isScored(trial.outcome) && !superseded;
    });
    return cellOf(scored);
  });
  return { name, cells, outcomes, spend: spendOf(tasks.flat()) };
}

/** Tells the attempts that no later one replaced, among one arm's trials. */
export function lastAttempts(trials: SourceTrial[]): (trial: SourceTrial) => boolean {
  const slot = ({ task, iteration }: SourceTrial): string => `${iteration} ${task}`;
  const last = new Map<string, number>();
  for (const trial of trials) {
    const { attempt = 1, iteration } = trial;
    if (attempt > 1 && iteration != null)
      last.set(slot(trial), Math.max(attempt, last.get(slot(trial)) ?? 1));
  }
  return (trial) => last.size === 0 || (trial.attempt ?? 1) >= (last.get(slot(trial)) ?? 1);
}

function cellOf(trials: SourceTrial[]): Cell {
  const labels: Cell["labels"] = new Map();
  let hits = 0;
  for (const trial of trials) {
    if (trial.outcome === "passed") hits++;
    for (const name in trial.labels) {
      const [counts, value] = [labels.get(name) ?? new Map<string, number>(), trial.labels[name] ?? ""];
      labels.set(name, counts.set(value, (counts.get(value) ?? 0) + 1));
    }
  }
  const values = columnsOf(trials);
  if (trials.length > 0) values.set(SUCCESS, new Float64Array(trials.length).fill(1, trials.length - hits));
  return { success: { hits, total: trials.length }, values, labels };
}

interface Column {
  name: string;
  values: Float64Array;
  size: number;
}

function columnsOf(trials: SourceTrial[]): Cell["values"] {
  const columns = new Map<string, Column>();
  // Most trials list their metrics in the order of the one before, which saves looking each name up.
  const expected: Column[] = [];
  trials.forEach(({ metrics }, index) => {
    let place = 0;
    for (const name in metrics) {
      let column = expected[place];
      if (column?.name !== name) {
        column = columns.get(name) ?? { name, values: new Float64Array(trials.length - index), size: 0 };
        columns.set(name, column);
        expected[place] = column;
      }
      place++;
      const value = metrics[name];
      if (value != null) column.values[column.size++] = value;
    }
  });
  const known = [...columns.values()].filter(({ size }) => size > 0);
  return new Map(known.map(({ name, values, size }) => [name, values.subarray(0, size).sort()]));
}

/** How many of an arm's scored trials have a value for a metric. */
export function knownCount({ cells }: Sample, metric: string): number {
  return cells.reduce((total, cell) => total + (cell.values.get(metric)?.length ?? 0), 0);
}

export function isComplete(sample: Sample, metric: string): boolean {
  return knownCount(sample, metric) === knownCount(sample, SUCCESS);
}
