// What a reader should know beside the figures.

import { metricInfo, SUCCESS } from "../metrics.ts";
import { listOf, nounOf, plural } from "../wording.ts";
import { knownCount, type Sample } from "./samples.ts";
import type { Side } from "./sides.ts";

export function notesOn(sides: Side[], samples: Sample[], tasks: string[]): string[] {
  const sources = [...new Set(sides.map(({ source }) => source))];
  const unscored = tasks.filter((_, task) => samples.some(({ cells }) => cells[task]?.success.total === 0));
  const cut = samples.filter(({ cells }) => cells.some(({ values }) => values.get("cutCalls")?.at(-1)));
  return [
    ...sources.flatMap(({ origin }) => origin?.notes ?? []),
    ...sources.flatMap(({ run }) =>
      run.status === "running" || run.status === "interrupted" ? [`Run ${run.id} has not finished.`] : [],
    ),
    ...(tasks.length > 1 && unscored.length > 0
      ? [`An arm has no scored trial of ${listOf(unscored)}, so its figures leave that out.`]
      : []),
    ...(cut.length > 0
      ? [
          `Some calls of ${listOf(cut.map(({ name }) => name))} were cut off, so their tokens and cost are lower bounds.`,
        ]
      : []),
    ...missingValues(samples),
    ...changedVersions(sides),
  ];
}

function missingValues(samples: Sample[]): string[] {
  const scored = samples.filter((sample) => knownCount(sample, SUCCESS) > 0);
  const names = new Set(scored.flatMap(({ cells }) => cells.flatMap((cell) => [...cell.values.keys()])));
  const gaps = [...names]
    .filter((name) => metricInfo(name).whole === null)
    .map((name) => {
      // A metric that a task has in no arm is not missing there: scenarios measure different things.
      const measured = scored[0]?.cells.map((_, task) =>
        scored.some(({ cells }) => cells[task]?.values.has(name)),
      );
      const lacking = scored.flatMap((sample) => {
        const due = sample.cells.reduce(
          (total, cell, task) => total + (measured?.[task] ? cell.success.total : 0),
          0,
        );
        const missing = due - knownCount(sample, name);
        return missing > 0 ? [`${missing} of ${plural(due, "trial")} of ${sample.name}`] : [];
      });
      return { name, where: listOf(lacking, 2) };
    })
    .filter(({ where }) => where !== "");
  return [...Map.groupBy(gaps, ({ where }) => where)].map(
    ([where, group]) =>
      `Unknown, and not counted as 0: ${listOf(group.map(({ name }) => nounOf(name)))} in ${where}.`,
  );
}

/** A new machine or agent version can pose as the change under test. */
function changedVersions(sides: Side[]): string[] {
  const versions = sides.map(({ source }) => source.run.versions ?? {});
  const changes = Object.keys(versions[0] ?? {}).flatMap((key) => {
    const values = [...new Set(versions.flatMap((known) => known[key] ?? []))];
    return values.length > 1 ? [`${key} (${values.join(" → ")})`] : [];
  });
  return changes.length > 0 ? [`The runs also differ in ${listOf(changes)}.`] : [];
}
