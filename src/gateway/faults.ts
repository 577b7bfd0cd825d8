import type { Call } from "../usage/call.ts";

/** Why an agent's session ended other than by the agent's choice, and what that makes of the trial. */
export interface Stop {
  outcome: "capped" | "error" | "cancelled";
  reason: string;
  /** No other trial could fare better. */
  haltsRun?: boolean;
  /** The agent used up the sandbox's memory or processes. */
  leftSandboxUnfit?: boolean;
}

/** The `error` of a call that the agent's side broke off, which says nothing about the API. */
export const HUNG_UP = "the agent hung up";

const TOO_LONG = /prompt is too long|context[ _](window|length|limit)|request_too_large/i;
/** These come as HTTP 400 or 429, like faults that pass. */
const NO_CREDIT =
  /credit[ _]balance|insufficient_quota|billing_(error|hard_limit)|usage limits|(spend|usage)_limit_/i;
const SUBSCRIPTION_ONLY = /only authorized for use with Claude Code/i;

/** What it means if this call is the last of a session. Null when the API did its part. */
export function faultOf(call: Call): Stop | null {
  if (call.error === null || call.error === HUNG_UP) return null;
  const answer =
    call.httpStatus !== null && call.httpStatus >= 400
      ? `HTTP ${call.httpStatus}, ${call.error}`
      : call.error;
  if (call.httpStatus === 413 || TOO_LONG.test(call.error)) {
    return { outcome: "capped", reason: `the conversation outgrew the model's context (${answer})` };
  }
  if (
    call.httpStatus === 401 ||
    call.httpStatus === 402 ||
    NO_CREDIT.test(call.error) ||
    SUBSCRIPTION_ONLY.test(call.error)
  ) {
    return { outcome: "error", reason: `the API refused the key (${answer})`, haltsRun: true };
  }
  if (call.httpStatus === 403) {
    // A key may lack only the model that a side call or a subagent uses.
    return {
      outcome: "error",
      reason: `the API refused the key (${answer})`,
      haltsRun: call.role === "main",
    };
  }
  if (call.httpStatus === 404 && call.role === "main") {
    return {
      outcome: "error",
      reason: `the API does not know ${call.model}, or its address is wrong (${answer})`,
      haltsRun: true,
    };
  }
  const what = call.httpStatus === 429 ? "the API's rate limit did not lift" : "the API failed";
  return { outcome: "error", reason: `${what} (${answer})` };
}
