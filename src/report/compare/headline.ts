// The one sentence at the top.
import { fewestTrials } from "../../stats/sample-size.ts";
import { ALPHA } from "../../stats/stratum.ts";
import { SUCCESS } from "../metrics.ts";
import { listOf, nounOf } from "../wording.ts";
import { perCell } from "./advice.ts";
import {
  type Comparison,
  type Facts,
  finalVerdict,
  type MetricResult,
  type Pair,
  resultOf,
} from "./comparison.ts";
import { cannotReach } from "./too-few.ts";
import { changePhrase, pIs } from "./wording.ts";

type Headline = Comparison["headline"];
type Named = [metric: string, result: MetricResult];

export function headlineOf(facts: Facts): Headline {
  const empty = facts.arms.filter(({ success }) => success.total === 0).map(({ name }) => name);
  const results = facts.pairs.flatMap((pair) => primaryResults(facts, pair));
  if (facts.noVerdict) return inconclusive(`No verdict: ${facts.noVerdict}.`);
  if (results.length === 0) {
    const why =
      empty.length > 0
        ? `no trial of ${listOf(empty)} was scored`
        : "the arms share no primary metric in any task";
    return inconclusive(`No verdict: ${why}.`);
  }
  const overall = Object.values(facts.overall).some(({ adjustedP }) => adjustedP <= ALPHA);
  const needed = shortfall(facts);
  if (needed && !overall) {
    const scope = results.every(([, result]) => result.tooFew)
      ? "any verdict"
      : "a verdict that survives adjustment";
    return inconclusive(`Too few trials for ${scope}: ${needed}.`);
  }
  if (facts.ranking) return severalArms(facts);
  const pair = facts.pairs[0] as Pair;
  const { verdict, text } = twoArms(facts, pair);
  return { verdict, text: text + exceptions(facts, pair) };
}

/** The level that the first test of a family must reach under Holm's correction. */
export function levelOf({ sequential, ranking, pairs, primary }: Facts): number {
  return (sequential?.level ?? ALPHA) / Math.max(1, ranking ? pairs.length : primary.length);
}

/** What it would take, if no primary metric of any pair could get an adjusted verdict. */
function shortfall(facts: Facts): string | null {
  const level = levelOf(facts);
  const blind = facts.pairs.every((pair) =>
    facts.primary.every((metric) => cannotReach(level, pair, metric)),
  );
  const scoredTasks = facts.pairs[0]?.byTask.filter(({ metrics }) => Object.keys(metrics).length > 0).length;
  return blind
    ? `it takes at least ${fewestTrials(level, scoredTasks || 1)} scored trials ${perCell(facts)}`
    : null;
}

/** Whether a lower share passed, significantly or not. An arm that gives up early is cheap, and must not win. */
function successFell(pair: Pair): boolean {
  return (resultOf(pair.metrics, SUCCESS)?.change ?? 0) < -1e-12;
}

function twoArms(facts: Facts, pair: Pair): Headline {
  const results = primaryResults(facts, pair);
  const [gains = [], losses = []] = ["better", "worse"].map((verdict) =>
    results.filter(([, result]) => finalVerdict(result) === verdict),
  );
  const success = resultOf(pair.metrics, SUCCESS);
  const fall = success && successFell(pair) ? changePhrase(SUCCESS, success) : null;
  const versus = (word: string): string => `${pair.candidate} is ${word} than ${pair.baseline}`;

  if (losses.length > 0 && (gains.length === 0 || losses.some(([metric]) => metric === SUCCESS))) {
    const despite = gains.length > 0 ? `, despite ${evidence(gains)}` : "";
    return { verdict: "worse", text: `${versus("worse")}: ${evidence(losses)}${despite}.` };
  }
  if (losses.length > 0) {
    const also = fall ? `, with ${fall}` : "";
    return {
      verdict: "mixed",
      text: `A trade-off: ${pair.candidate} has ${evidence(gains)} but ${evidence(losses)}${also}.`,
    };
  }
  if (gains.length > 0 && fall) {
    return inconclusive(
      `Inconclusive: ${pair.candidate} has ${evidence(gains)}, but fewer of its trials passed (${fall}).`,
    );
  }
  if (gains.length > 0) return { verdict: "better", text: `${versus("better")}: ${evidence(gains)}.` };

  const neutral = results.filter(([, result]) => (result.adjusted?.p ?? 1) <= ALPHA);
  if (neutral.length > 0)
    return inconclusive(`${pair.candidate} differs from ${pair.baseline}: ${evidence(neutral)}.`);
  const nearly = results.filter(([, result]) => result.moved);
  const failing =
    success?.verdict === "worse" && !success.primary ? `, but fewer trials passed (${fall})` : "";
  const aside = `${failing}${nearly.length > 0 ? `; ${evidence(nearly)} may be chance` : ""}`;
  const nouns = listOf(
    results.map(([metric]) => nounOf(metric)),
    4,
    "or",
  );
  return inconclusive(
    `Inconclusive: no clear change in ${nouns} from ${pair.baseline} to ${pair.candidate}${aside}.`,
  );
}

/** The tasks that the overall result would hide: those with a verdict of their own that it does not share. */
function exceptions({ primary }: Facts, pair: Pair): string {
  const found = pair.byTask.flatMap(({ task, metrics }) =>
    primary.flatMap((metric) => {
      const [own, overall] = [resultOf(metrics, metric), resultOf(pair.metrics, metric)];
      if (!own || !overall || [finalVerdict(overall), "inconclusive"].includes(finalVerdict(own))) return [];
      return `${changePhrase(metric, own)} in ${task}`;
    }),
  );
  return found.length > 0 ? ` Within tasks, adjusted across them: ${listOf(found, 2)}.` : "";
}

function severalArms(facts: Facts): Headline {
  const baseline = facts.arms[0]?.name;
  const tests = Object.entries(facts.overall);
  const matters = tests.filter(([, { adjustedP }]) => adjustedP <= ALPHA);
  if (matters.length === 0) {
    const nouns = listOf(
      tests.map(([metric]) => nounOf(metric)),
      4,
      "or",
    );
    return inconclusive(`Inconclusive: no clear sign that the arm matters for ${nouns}.`);
  }
  const pairs = facts.pairs.filter((pair) => pair.baseline === baseline);
  const has = (pair: Pair, verdict: string, metrics = matters.map(([metric]) => metric)): boolean =>
    metrics.some((metric) => resultOf(pair.metrics, metric)?.adjusted?.verdict === verdict);
  const worse = pairs.filter(
    (pair) => has(pair, "worse") && (!has(pair, "better") || has(pair, "worse", [SUCCESS])),
  );
  const better = pairs.filter(
    (pair) => has(pair, "better") && !has(pair, "worse", facts.primary) && !successFell(pair),
  );
  const traded = pairs.filter(
    (pair) => has(pair, "better") && !better.includes(pair) && !worse.includes(pair),
  );
  const clause = (group: Pair[], what: string): string[] =>
    group.length > 0
      ? [
          `${listOf(
            group.map(({ candidate }) => candidate),
            3,
          )} ${group.length > 1 ? "are" : "is"} ${what} ${baseline}`,
        ]
      : [];
  const clauses = [
    ...clause(better, "better than"),
    ...clause(worse, "worse than"),
    ...clause(traded, "a trade-off against"),
  ];
  const found = listOf(
    matters.map(([metric, { adjustedP }]) => `${nounOf(metric)} (adjusted ${pIs(adjustedP)})`),
  );
  const needed = shortfall(facts);
  const rest =
    clauses.length > 0
      ? `: ${clauses.join("; ")}`
      : needed
        ? `, but there are too few trials to say which arm: ${needed}`
        : `, but no single arm clearly differs from ${baseline}`;
  const verdict =
    clauses.length > 1 || traded.length > 0
      ? "mixed"
      : better.length > 0
        ? "better"
        : worse.length > 0
          ? "worse"
          : "inconclusive";
  return { verdict, text: `The arm matters for ${found}${rest}.` };
}

function primaryResults({ primary }: Facts, pair: Pair): Named[] {
  return primary.flatMap((metric): Named[] => {
    const result = resultOf(pair.metrics, metric);
    return result ? [[metric, result]] : [];
  });
}

function evidence(results: Named[]): string {
  return listOf(
    results.map(
      ([metric, result]) => `${changePhrase(metric, result)} (adjusted ${pIs(result.adjusted?.p ?? 1)})`,
    ),
  );
}

function inconclusive(text: string): Headline {
  return { verdict: "inconclusive", text };
}
