import { formatPatch, structuredPatch } from "diff";
import ignore, { type Ignore } from "ignore";
import { type Entry, type FileTree, textAt } from "../files/tree.ts";

/** By first match. The rest is the app's own code. */
const KINDS = {
  generatedLines:
    /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|[^/]+\.lock|Package\.resolved|go\.sum)$/,
  nativeSourceLines: /\.(swift|h|m|mm|kt|java)$/,
  nativeConfigLines:
    /(\.(plist|entitlements|xcconfig|pbxproj|storyboard|xib|xcscheme|xcprivacy|podspec|modulemap|gradle|gradle\.kts)|(^|\/)(Podfile|AndroidManifest\.xml))$/,
};
const MOST_DIFFED_BYTES = 2 ** 20;
/** Beyond this many changed lines, finding the shortest diff takes seconds, so the file counts as rewritten. */
const MOST_EDITS = 2000;

/** A framework's own paths of each kind, written as in .gitignore. */
type OwnKinds = Record<"generated" | "native_source" | "native_config", string[]>;

export interface Changes {
  /** A unified diff. */
  patch: string;
  /** `addedLines` is what the agent wrote: all kinds but generated. */
  lines: Record<"addedLines" | "appLines" | keyof typeof KINDS, number>;
}

/** What changed in a workspace, less what its `.gitignore` files name. */
export function changesBetween(before: FileTree, after: FileTree, own?: OwnKinds): Changes {
  const kindOf = kindRules(own);
  const isIgnored = ignoreRules(after);
  const lines = { addedLines: 0, appLines: 0, nativeSourceLines: 0, nativeConfigLines: 0, generatedLines: 0 };
  let patch = "";
  for (const path of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const [old, now] = [bytesOf(before.get(path)), bytesOf(after.get(path))];
    if (isSame(old, now) || isIgnored(path)) continue;
    const names = [old ? `a/${path}` : "/dev/null", now ? `b/${path}` : "/dev/null"] as const;
    if ([old, now].some((bytes) => bytes && (bytes.length > MOST_DIFFED_BYTES || bytes.includes(0)))) {
      patch += `Binary or large files ${names[0]} and ${names[1]} differ\n`;
      continue;
    }
    const diff = diffOf(names, String(old ?? ""), String(now ?? ""));
    patch += formatPatch(diff);
    const added = diff.hunks.reduce(
      (total, hunk) => total + hunk.lines.filter((line) => line.startsWith("+")).length,
      0,
    );
    const kind = kindOf(path);
    lines[kind] += added;
    if (kind !== "generatedLines") lines.addedLines += added;
  }
  return { patch, lines };
}

/**
 * `start` with the changes from `left` to `found`, which were not the agent's, so that they stay out of its total.
 * A file that the agent had changed too stays as it was.
 */
export function carryOver(start: FileTree, left: FileTree, found: FileTree): FileTree {
  const carried = new Map(start);
  for (const path of new Set([...left.keys(), ...found.keys()])) {
    if (!isSame(bytesOf(start.get(path)), bytesOf(left.get(path)))) continue;
    const entry = found.get(path);
    if (entry) carried.set(path, entry);
    else carried.delete(path);
  }
  return carried;
}

function isSame(a: Buffer | undefined, b: Buffer | undefined): boolean {
  return a && b ? a.equals(b) : a === b;
}

type Kind = keyof typeof KINDS;

function kindRules(own: OwnKinds | undefined): (path: string) => Kind | "appLines" {
  const listed = {
    generatedLines: own?.generated,
    nativeSourceLines: own?.native_source,
    nativeConfigLines: own?.native_config,
  };
  const rules = (Object.keys(KINDS) as Kind[]).map((kind) => ({
    kind,
    named: rulesOf(listed[kind] ?? []),
  }));
  return (path) =>
    rules.find(({ kind, named }) => KINDS[kind].test(path) || named.ignores(path))?.kind ?? "appLines";
}

type Patch = NonNullable<ReturnType<typeof structuredPatch>>;

function diffOf([oldFileName, newFileName]: readonly [string, string], old: string, now: string): Patch {
  const shortest = structuredPatch(oldFileName, newFileName, old, now, undefined, undefined, {
    maxEditLength: MOST_EDITS,
  });
  if (shortest) return shortest;
  const marked = (text: string, mark: string): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => mark + line)
      : [];
  const [removed, added] = [marked(old, "-"), marked(now, "+")];
  const hunk = {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: [...removed, ...added],
  };
  return { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks: [hunk] };
}

function bytesOf(entry: Entry | undefined): Buffer | undefined {
  if (entry?.kind === "link") return Buffer.from(entry.target);
  return entry?.kind === "file" ? entry.content : undefined;
}

/** Case matters, as it does to git in a container: `logs` must not hide `src/Logs/`. */
function rulesOf(patterns: string | string[]): Ignore {
  return ignore({ allowRelativePaths: true, ignorecase: false }).add(patterns);
}

/** As in git, the deepest file with a matching rule decides, and nothing comes back out of an ignored folder. */
function ignoreRules(tree: FileTree): (path: string) => boolean {
  const deepestFirst = [...tree.keys()]
    .filter((path) => /(^|\/)\.gitignore$/.test(path))
    .sort((a, b) => b.length - a.length)
    .map((file) => ({
      folder: file.slice(0, -".gitignore".length),
      rules: rulesOf(textAt(tree, file) ?? ""),
    }));
  const isIgnored = (path: string): boolean => {
    const parent = path.replace(/[^/]+\/?$/, "");
    if (parent && isIgnored(parent)) return true;
    for (const { folder, rules } of deepestFirst) {
      if (!parent.startsWith(folder)) continue;
      const { ignored, unignored } = rules.test(path.slice(folder.length));
      if (ignored || unignored) return ignored;
    }
    return false;
  };
  return isIgnored;
}
