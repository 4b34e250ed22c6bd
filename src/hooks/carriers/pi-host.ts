/** The parts of Pi's extension API that the carrier uses. */
export interface PiContext {
  cwd: string;
  hasUI?: boolean;
  model?: { provider: string; id: string };
  ui: { notify(message: string, level: string): void; confirm(title: string, message: string): Promise<boolean> };
  abort(): void;
  sessionManager: { getSessionId(): string; getEntries?(): { type: string }[] };
  isProjectTrusted?(): boolean;
}

export interface Pi {
  on<E>(name: string, handler: (event: E, context: PiContext) => Promise<unknown>): void;
  registerTool(tool: object): void;
  getThinkingLevel?(): string;
}

/** Set in a child Pi that runs an agent. */
export const AGENT_VARIABLE = "TACKROOM_AGENT";
