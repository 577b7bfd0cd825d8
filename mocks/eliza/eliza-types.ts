// The parts of Eliza that the benchmark touches. Eliza's own types describe one version; these span them all.

export interface Content {
  text?: string;
  [field: string]: unknown;
}

export interface Memory {
  id?: string;
  entityId: string;
  agentId?: string;
  roomId: string;
  worldId?: string;
  content: Content;
  createdAt?: number;
  metadata?: Record<string, unknown>;
}

export interface Provider {
  name: string;
  description?: string;
  get(...args: unknown[]): Promise<unknown>;
}

export type ModelHandler = (runtime: unknown, params: { prompt?: string } | null) => Promise<unknown>;

export interface Plugin {
  name: string;
  description: string;
  models?: Record<string, ModelHandler>;
  providers?: Provider[];
}

export interface Character {
  name: string;
  templates: Record<string, string | undefined>;
  [field: string]: unknown;
}

type Logger = Record<"error" | "fatal", (...args: unknown[]) => void>;
export type ReplyCallback = (content: Content) => Promise<Memory[]>;

export interface Runtime {
  agentId: string;
  character: Character;
  adapter: object;
  logger: Logger;
  providers: Provider[];
  /** Since 1.6.3. Before it, the bootstrap plugin handles the event `MESSAGE_RECEIVED`. */
  messageService?: {
    handleMessage(runtime: Runtime, message: Memory, callback: ReplyCallback): Promise<unknown>;
  } | null;
  initialize(): Promise<void>;
  emitEvent(name: string, payload: object): Promise<void>;
  ensureConnection(connection: Record<string, unknown>): Promise<void>;
  createMemory(memory: Memory, table: string): Promise<string>;
  getMemories(query: { tableName: string; roomId: string; count: number }): Promise<Memory[]>;
}

export interface Core {
  AgentRuntime: new (options: { character: Character; plugins: Plugin[]; adapter: object }) => Runtime;
  logger: Logger;
  /** Since 2.0. */
  InMemoryDatabaseAdapter?: new () => object;
}
