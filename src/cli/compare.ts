import { appendFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { type CompareOptions, compare } from "../report/compare/compare.ts";
import { judgeGate, parseGate } from "../report/compare/gate.ts";
import { comparisonJson } from "../report/compare/json.ts";
import { comparisonMarkdown } from "../report/compare/markdown.ts";
import { comparisonText } from "../report/compare/text.ts";
import { markdownText } from "../report/markdown.ts";
import { messageOf } from "../user-error.ts";
import { type CommonFlags, commaList, EXIT, type ExitCode } from "./command.ts";
import { loadInputs } from "./compare-inputs.ts";
import { note, print } from "./output.ts";

interface Flags extends CommonFlags, CompareOptions {
  json?: boolean;
  markdown?: boolean;
  all?: boolean;
  failOn?: string[];
}

export const examples = [
  "compare before.json after.json",
  "compare summary.csv#ns summary.csv#lynx",
  "compare main.json branch.json --ci --fail-on success,costUsd:10%",
];

export function declare(command: Command): void {
  command
    .argument(
      "[results...]",
      "files or runs, the baseline first; #name picks an arm or task (default: the latest run)",
    )
    .option("--json", "print JSON")
    .addOption(new Option("--markdown", "print Markdown, for a pull request").conflicts("json"))
    .option("--all", "show every metric and task")
    .option("--fail-on <gates>", "exit 1 on a significant regression, as in success,costUsd:10%", commaList)
    .option("--force", "compare even what was measured differently")
    .option("--baseline <arm>", "the arm to compare the others with (default: the first)")
    .option("--rank-by <metric>", "order several arms by this metric")
    .option("--all-pairs", "test every pair of arms, not only each against the baseline");
}

export async function execute(command: Command): Promise<ExitCode> {
  const flags = command.opts<Flags>();
  const wanted = (flags.failOn ?? []).map(parseGate);
  const comparison = compare(await loadInputs(command.args, flags.out), flags);
  const gates = wanted.map((gate) => judgeGate(comparison, gate));
  const markdown = (): string =>
    [comparisonMarkdown(comparison, flags), ...gates.map(({ text }) => markdownText(text))].join("\n\n");

  const width = Math.max(40, process.stdout.columns || 80);
  const output = flags.json
    ? comparisonJson(comparison, gates)
    : flags.markdown
      ? markdown()
      : comparisonText(comparison, { width, all: flags.all });
  print(output);
  // JSON is for a program, and its user must see the warnings too.
  const remarks = [...(flags.json ? comparison.warnings : []), ...gates.map(({ text }) => text)];
  for (const remark of remarks) note(remark);
  if (flags.ci && process.env.GITHUB_STEP_SUMMARY) appendSummary(process.env.GITHUB_STEP_SUMMARY, markdown());

  if (gates.some(({ status }) => status === "failed")) return EXIT.gateFailed;
  return gates.some(({ status }) => status === "unjudged") ? EXIT.unscored : EXIT.done;
}

/** A summary that cannot be written must not hide the gates' exit code. */
function appendSummary(path: string, markdown: string): void {
  try {
    appendFileSync(path, `${markdown}\n\n`);
  } catch (error) {
    note(`warning: cannot write GITHUB_STEP_SUMMARY: ${messageOf(error)}`);
  }
}
