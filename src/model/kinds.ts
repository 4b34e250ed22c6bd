export const KINDS = ["instructions", "rule", "skill", "agent", "command", "mcp", "hook", "plugin"] as const;
export type Kind = (typeof KINDS)[number];
