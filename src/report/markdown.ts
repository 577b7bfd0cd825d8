import { plainLine } from "../plain-text.ts";

/** Most cells of a long table, which need no change. */
const INERT = /^(?! )(?!.*( {2}| $))[a-z\d .,()/–-]{0,200}$/i;

/** Names come from files, so they must not become markup, mentions, links or mathematics. */
export function markdownText(text: string): string {
  if (INERT.test(text)) return text;
  return plainLine(text, 2000)
    .replace(/[\\`*_[\]|~$]/g, "\\$&")
    .replace(/[&<>]/g, (mark) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[mark] ?? mark)
    .replace(/(?<!\w)[@#](?=\w)|:(?=\/\/)/g, "$&&#8203;");
}

/** Every cell is shown as plain text. The first `textColumns` are set to the left, and the figures to the right. */
export function markdownTable(head: string[], rows: string[][], textColumns = 1): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const alignments = head.map((_, column) => (column < textColumns ? ":--" : "--:"));
  const body = rows.map((row) => line(row.map(markdownText)));
  return [line(head.map(markdownText)), line(alignments)].concat(body).join("\n");
}
