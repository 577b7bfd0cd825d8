import { plainLine } from "../plain-text.ts";
import { textWidth } from "../text-width.ts";

/** A plain table. The columns in `left` are text; the others are numbers, set to the right. */
export function table(head: string[], rows: string[][], left: number[] = [0]): string {
  const cells = [head, ...rows].map((row) => row.map((cell) => plainLine(cell)));
  const widths = head.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, textWidth(row[column] ?? "")), 1),
  );
  const rule = widths.map((width) => "─".repeat(width));
  const padded = (cell: string, column: number): string => {
    const gap = " ".repeat(Math.max(0, (widths[column] ?? 0) - textWidth(cell)));
    return left.includes(column) ? cell + gap : gap + cell;
  };
  return cells
    .toSpliced(1, 0, rule)
    .map((row) => row.map(padded).join("  ").trimEnd())
    .join("\n");
}
