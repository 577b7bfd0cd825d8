// The bodies of Anthropic's Messages API and of OpenAI's Responses and Chat Completions, in one shape. The three
// name their blocks differently, so one reader serves them all. An agent wrote the bodies: nothing is assumed.
import { parseArguments } from "../parse-json.ts";

export type Role = "system" | "user" | "assistant";

export type Item =
  | { kind: "text"; role: Role; text: string }
  | { kind: "image" | "thinking" | "compaction"; text: string }
  | { kind: "definition"; tool: unknown }
  | { kind: "call"; id: string; name: string; input: unknown }
  /** `loads` names the deferred tools whose definitions the API puts here. */
  | { kind: "result"; id: string; text: string; images: number; loads: string[] };

export interface Definition {
  name: string;
  text: string;
  /** It is not in the prompt until a result loads it. */
  deferred: boolean;
}

type Fields = Record<string, unknown>;

const IMAGE = /^(image|image_url|input_image|computer_screenshot)$/;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value == null ? [] : [value];
}

/** A request's parts, in the order in which the model reads them. */
export function requestParts(request: unknown): { tools: unknown[]; system: unknown[]; history: unknown[] } {
  const { tools, system, instructions, messages, input } = fieldsOf(request);
  return { tools: listOf(tools), system: listOf(system ?? instructions), history: listOf(messages ?? input) };
}

export function replyItems(reply: unknown): Item[] {
  const { content, output, choices } = fieldsOf(reply);
  const entries = content ?? output ?? listOf(choices).map((choice) => fieldsOf(choice).message);
  return listOf(entries).flatMap((entry) => itemsOf(entry, "assistant"));
}

/** Null unless the API said how much of the output was thinking. */
export function thinkingTokensOf(reply: unknown): number | null {
  const usage = fieldsOf(fieldsOf(reply).usage);
  const details = fieldsOf(usage.output_tokens_details ?? usage.completion_tokens_details);
  const count = details.reasoning_tokens ?? details.thinking_tokens;
  return typeof count === "number" && count >= 0 ? count : null;
}

export function definitionOf(tool: unknown): Definition {
  const { cache_control: _, ...fields } = fieldsOf(tool);
  const name = fields.name ?? fieldsOf(fields.function).name ?? fields.type;
  return { name: textOf(name), text: JSON.stringify(fields), deferred: fields.defer_loading === true };
}

/** The items of a message, or of one block. */
export function itemsOf(entry: unknown, role: Role): Item[] {
  if (typeof entry === "string") return entry ? [{ kind: "text", role, text: entry }] : [];
  const { cache_control: _, ...block } = fieldsOf(entry);
  if (typeof block.role === "string") return messageItems(block);
  const type = textOf(block.type);
  const id = textOf(block.tool_use_id ?? block.call_id ?? block.id);

  if (IMAGE.test(type)) return [{ kind: "image", text: JSON.stringify(block) }];
  if (/thinking$|^reasoning$/.test(type)) {
    const text = block.signature || block.encrypted_content || block.data || block.thinking || id;
    return [{ kind: "thinking", text: textOf(text) }];
  }
  if (type === "compaction")
    return [{ kind: "compaction", text: textOf(block.content ?? block.encrypted_content) }];
  if (/tool_result$|_output$/.test(type)) return [resultOf(id, block.content ?? block.output ?? block.tools)];
  if (/tool_use$|_call$|^function$|^custom$/.test(type)) return [callOf(id, type, block)];
  if (Object.keys(block).length === 0) return [];
  return itemsOf(typeof block.text === "string" ? block.text : JSON.stringify(block), role);
}

function messageItems(message: Fields): Item[] {
  if (message.role === "tool") return [resultOf(textOf(message.tool_call_id), message.content)];
  const role = message.role === "user" || message.role === "assistant" ? message.role : "system";
  const thought = textOf(message.reasoning_content ?? message.reasoning);
  return [
    ...(thought ? [{ kind: "thinking" as const, text: thought }] : []),
    // Codex sends its tools as a message.
    ...listOf(message.tools).map((tool) => ({ kind: "definition" as const, tool })),
    ...[...listOf(message.content), ...listOf(message.tool_calls)].flatMap((block) => itemsOf(block, role)),
  ];
}

function callOf(id: string, type: string, block: Fields): Item {
  const call = fieldsOf(block.function ?? block.custom ?? block);
  const owner = typeof call.server_name === "string" ? `mcp__${call.server_name}` : textOf(call.namespace);
  const own = textOf(call.name) || type.replace(/_call$/, "");
  const name = owner.startsWith("mcp__") ? `${owner.replace(/__$/, "")}__${own}` : own;
  const given = typeof call.arguments === "string" ? parseArguments(call.arguments) : call.arguments;
  return { kind: "call", id, name, input: call.input ?? call.action ?? given };
}

function resultOf(id: string, content: unknown): Item {
  const result = { kind: "result" as const, id, text: "", images: 0, loads: [] as string[] };
  for (const block of listOf(content)) {
    const { type, text, tool_name } = fieldsOf(block);
    if (IMAGE.test(textOf(type))) result.images++;
    else if (type === "tool_reference") result.loads.push(textOf(tool_name));
    else result.text += textOf(text ?? block);
  }
  return result;
}

export function textOf(value: unknown): string {
  if (value == null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
