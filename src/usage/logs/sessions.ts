// What each session spent: by the agent's own totals where they cover it, or else by its replies.
import { addUsage, totalTokens } from "../buckets.ts";
import { costAt, type Prices } from "../prices.ts";
import type { Spend } from "./events.ts";
import { type Ledger, type Session, UNKNOWN_MODEL } from "./ledger.ts";
import { settle, usageOf } from "./statements.ts";

/** Since this version a resumed Claude Code carries its totals over. */
const CARRIES_TOTALS = "2.1.277";

export interface SessionTotal {
  spends: Spend[];
  turns: number;
  /** Why the total is only a lower bound, in words that follow "2 sessions". */
  gap?: string;
}

/** `fallback` is the model of logs that name none. */
export function totalSessions(ledger: Ledger, prices: Prices, fallback?: string): SessionTotal[] {
  const sessions = [...ledger.sessions.values()];
  const now = Date.now();
  const named = (model: string): string => (model === UNKNOWN_MODEL ? (fallback ?? model) : model);
  const reply = (row: number): Spend & { session: number; main: boolean } => {
    const { session, main, usage, costUsd, time, model: index } = ledger.messages.get(row);
    const { model = UNKNOWN_MODEL, terms } = ledger.models[index] ?? {};
    const purchase = { model: named(model), at: new Date(time || now), terms };
    return {
      session,
      main,
      model: purchase.model,
      usage,
      costUsd: costUsd ?? prices.costUsd(purchase, usage),
    };
  };

  creditCopies(ledger, sessions);
  const replies = sessions.map(() => ({ byModel: new Map<string, Spend>(), turns: 0 }));
  for (let row = 0; row < ledger.messages.size; row++) {
    const spend = reply(row);
    const own = replies[spend.session] as (typeof replies)[number];
    const earlier = own.byModel.get(spend.model);
    own.byModel.set(spend.model, earlier ? addSpend(earlier, spend) : spend);
    if (spend.main) own.turns++;
  }

  return sessions.map((session) => {
    const { byModel, turns = 0 } = replies[session.index] ?? {};
    const total = totalSession(
      session,
      { spends: [...(byModel?.values() ?? [])], turns },
      session.trailing.map(reply),
    );
    // A total of many requests says nothing of their sizes, so it gets the price of the smallest tier.
    const spends = total.spends.map((spend) => {
      const model = named(spend.model);
      const priceable = spend.costUsd === null && !spend.inTotal && byModel?.get(model)?.costUsd !== null;
      const rates = priceable ? prices.rates({ model, at: new Date(session.time ?? now) }) : null;
      return { ...spend, model, costUsd: rates ? costAt(rates, spend.usage) : spend.costUsd };
    });
    return { ...total, spends };
  });
}

function totalSession(
  session: Session,
  replies: SessionTotal,
  trailing: (Spend & { main: boolean })[],
): SessionTotal {
  const size = (spends: Spend[]): number => totalTokens(usageOf(spends));
  const statements = [...session.statements.values()];
  if (statements.length === 0) {
    const spends = size(session.saved) >= size(replies.spends) ? session.saved : replies.spends;
    return {
      spends,
      turns: replies.turns,
      gap: "had no result line, so side calls and some output may be missing",
    };
  }
  const restarts =
    session.version !== undefined &&
    session.version.localeCompare(CARRIES_TOTALS, "en", { numeric: true }) < 0;
  const settled = settle(statements, session.model ?? UNKNOWN_MODEL, restarts);
  const spends = [...settled.spends, ...trailing];
  const turns = statements.reduce(
    (total, statement) => total + statement.turns,
    trailing.filter(({ main }) => main).length,
  );
  // An old result's `usage` leaves out subagents, though its cost does not.
  const partial = statements.every((statement) => statement.spends.length === 0);
  if (
    !partial &&
    size(replies.spends) > size(spends) &&
    usageOf(replies.spends).outputTokens > usageOf(spends).outputTokens
  ) {
    return { ...replies, gap: "went on after the last result line" };
  }
  if (session.unfinished) return { spends, turns, gap: "went on after the last result line" };
  if (session.hasUnloggedSubagents)
    return { spends, turns, gap: "had subagents, whose tokens the log leaves out" };
  if (partial && size(replies.spends) > size(spends))
    return { spends, turns, gap: "had calls that the result line's tokens leave out" };
  return {
    spends,
    turns,
    gap: settled.doubtful
      ? "had results that may not include the earlier ones, and only the largest is counted"
      : undefined,
  };
}

/** A reply that two sessions hold is counted in one: in that with a result, since the result counts it anyway. */
function creditCopies({ messages }: Ledger, sessions: Session[]): void {
  for (const [row, index] of messages.copies) {
    const message = messages.get(row);
    const [first, other] = [sessions[message.session], sessions[index]] as [Session, Session];
    if (first.statements.size === 0 && other.statements.size > 0)
      messages.set(row, { ...message, session: index });
    // The saved totals of both may include it.
    first.saved = [];
    other.saved = [];
  }
}

function addSpend(a: Spend, b: Spend): Spend {
  const costUsd = a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd;
  return { model: a.model, usage: addUsage(a.usage, b.usage), costUsd };
}
