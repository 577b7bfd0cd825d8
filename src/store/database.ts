import { readdirSync, readFileSync } from "node:fs";
import Database from "better-sqlite3";
import { assetPath } from "../self.ts";
import { messageOf, UserError } from "../user-error.ts";

/** "agbn", in the header field that says which program a SQLite file belongs to. */
const APPLICATION_ID = 0x6167626e;

// A checkpoint waits for the disk and holds up every stream, so it is left to the writes that wait anyway.
// Where no trial ends for long, a small one now and then is better than a large one.
const WAITING = "PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 500";
const NOT_WAITING = "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000";

/** A connection that keeps its prepared statements. */
export class Connection {
  readonly #db: Database.Database;
  #transact: Database.Transaction<(work: () => unknown) => unknown> | undefined;
  readonly #statements = new Map<string, Database.Statement>();

  /**
   * Opens or creates the database, and brings it up to date. One that cannot be used is left untouched, and so is
   * every byte of one that is opened `readonly`.
   */
  constructor(path: string, { readonly = false } = {}) {
    try {
      this.#db = new Database(path, { timeout: 30_000, readonly });
      if (!readonly) migrate(this.#db);
      else if (!isCurrent(this.#db)) this.#db = migratedCopy(this.#db);
    } catch (cause) {
      throw new UserError(`Cannot open ${path}: ${messageOf(cause)}.`, { cause });
    }
  }

  run(sql: string, ...values: unknown[]): number {
    return Number(this.#prepared(sql).run(...values).lastInsertRowid);
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#prepared(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  /** One row at a time. The connection can do nothing else until the last has been read. */
  each<Row>(sql: string, ...values: unknown[]): IterableIterator<Row> {
    return this.#prepared(sql).iterate(...values) as IterableIterator<Row>;
  }

  get inTransaction(): boolean {
    return this.#db.inTransaction;
  }

  /** Survives the death of this process. */
  transaction<T>(write: () => T): T {
    this.#transact ??= this.#db.transaction((work: () => unknown) => work());
    return this.#transact.immediate(write) as T;
  }

  /** Survives a power cut too, with all that was written before it, at the price of waiting for the disk. */
  durably<T>(write: () => T): T {
    this.#db.exec(WAITING);
    try {
      return this.transaction(write);
    } finally {
      this.#db.exec(NOT_WAITING);
    }
  }

  close(): void {
    this.#db.close();
  }

  #prepared(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

function isCurrent(db: Database.Database): boolean {
  const pragma = (name: string): unknown => db.pragma(name, { simple: true });
  return (
    pragma("application_id") === APPLICATION_ID &&
    pragma("user_version") === readdirSync(assetPath("db")).length
  );
}

/** A run that an older agentbench froze is brought up to date in memory. */
function migratedCopy(db: Database.Database): Database.Database {
  const copy = new Database(db.serialize());
  db.close();
  migrate(copy);
  copy.pragma("query_only = ON");
  return copy;
}

function migrate(db: Database.Database): void {
  const migrations = readdirSync(assetPath("db")).sort();
  const version = (): number => db.pragma("user_version", { simple: true }) as number;
  const foreign = db.prepare(
    `SELECT 1 FROM sqlite_schema, pragma_application_id WHERE application_id != ${APPLICATION_ID}`,
  );
  if (foreign.get()) throw new Error("it is another program's database. Choose another --out");
  if (version() > migrations.length) {
    throw new Error(
      `a newer agentbench wrote it (schema ${version()}; this one knows ${migrations.length}). Upgrade agentbench, or choose another --out`,
    );
  }
  useWriteAheadLog(db);
  db.exec(NOT_WAITING);
  db.pragma("foreign_keys = ON");
  // SQLite's own default, in KiB. The library's 16 MB would only hold again what the system has cached.
  db.pragma("cache_size = -2000");
  if (version() === migrations.length) return;
  db.transaction(() => {
    // Another process may have migrated while this one waited for the lock.
    for (const file of migrations.slice(version())) db.exec(readFileSync(assetPath("db", file), "utf8"));
    db.pragma(`user_version = ${migrations.length}`);
    db.pragma(`application_id = ${APPLICATION_ID}`);
  }).immediate();
}

/** SQLite does not wait for the lock on this switch, and two runs may create one database at once. */
function useWriteAheadLog(db: Database.Database): void {
  for (let triesLeft = 100; ; triesLeft--) {
    try {
      db.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (triesLeft === 0 || !messageOf(error).includes("locked")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
  }
}
