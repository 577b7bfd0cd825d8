// From a log's text to its events.
import { parseJson } from "../parse-json.ts";
import type { LogEvent } from "./events.ts";

/** In a JSON string the closing quote would be escaped, so an agent's own words match none of these. */
const ON_DISK = ['"usage"', '"modelUsage"'].map((needle) => Buffer.from(needle));
const IN_STREAMS = ['"total_cost_usd"', '"init"', '"thread.started"', '"turn.', '"collab_tool_call"'].map(
  (needle) => Buffer.from(needle),
);
const REPLY_ID = /"message":\{(?:"\w+":"[^"]*",){0,3}?"id":"([^"]+)"/;

/** An array of events, or indented JSON, has no line to go by. */
export function needlesFor(head: string): Buffer[] | null {
  if (/^\s*(\[\s*\{|\{\s*\n)/.test(head)) return null;
  return head.includes('"sessionId"') ? ON_DISK : [...ON_DISK, ...IN_STREAMS];
}

/** Equal for the lines of one reply, without parsing them. */
export function replyIdOf(line: string): string | undefined {
  return REPLY_ID.exec(line)?.[1];
}

/** Undefined when the text is damaged. */
export function parseEvents(text: string): (LogEvent | null)[] | undefined {
  // Skips a byte order mark, or the time that a CI log puts before each line.
  const start = text.startsWith("{") ? 0 : text.search(/\[\s*\{|\{/);
  if (start < 0) return [];
  const json = text.slice(start);
  const parse = parseJson<LogEvent | (LogEvent | null)[]>;
  // `jq .` prints one indented object after another, and a bare CR ends no line.
  const parsed = parse(json) ?? parse(`[${json.replace(/^\}(?=\s*^\{)|\}(?=\r+\{)/gm, "},")}]`);
  return parsed === undefined || Array.isArray(parsed) ? parsed : [parsed];
}
