import { expect, test } from "bun:test";
import { table } from "./table.ts";

test("columns line up in terminal cells, and an escape code stays text", () => {
  const rows = [
    ["日本語", "1,200"],
    ["\x1b[2J", "7"],
  ];
  expect(table(["Arm", "N"], rows).split("\n")).toEqual([
    "Arm          N",
    "───────  ─────",
    "日本語   1,200",
    "\\x1b[2J      7",
  ]);
});
