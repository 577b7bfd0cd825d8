import { readFileSync, statSync } from "node:fs";
import { codeOf, messageOf, UserError } from "./user-error.ts";

const MIB = 1024 * 1024;

/** The encoding that a byte order mark names. PowerShell's `>` writes UTF-16 with one. */
export function encodingOf(head: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  return "utf-8";
}

export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes) as "utf-8").decode(bytes);
}

/** Reads a file that a user wrote, without its byte order mark. */
export function readText(path: string, limitMiB = 16): string {
  try {
    const stats = statSync(path);
    if (stats.size > limitMiB * MIB) throw new Error(`it is over the limit of ${limitMiB} MiB`);
    // Reading straight into a string saves a copy. A mark of UTF-16 is no UTF-8, and a pipe can be read only once.
    const text = stats.size > MIB ? readFileSync(path, "utf8") : null;
    return text === null || /^[\ufeff\ufffd]/.test(text) ? decodeText(readFileSync(path)) : text;
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

export function unreadable(path: string, cause: unknown): UserError {
  const known: Record<string, string> = {
    ENOENT: "there is no such file",
    EISDIR: "it is a folder",
    EACCES: "permission denied",
  };
  return new UserError(`Cannot read ${path}: ${known[codeOf(cause) ?? ""] ?? messageOf(cause)}.`, { cause });
}
