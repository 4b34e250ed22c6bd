import type { Agent } from "./agent/item.ts";
import type { Command } from "./command/item.ts";
import type { Hook } from "./hook/item.ts";
import type { Instructions } from "./instructions/item.ts";
import type { Server } from "./mcp/item.ts";
import type { Plugin } from "./plugin/item.ts";
import type { Rule } from "./rule/item.ts";
import type { Skill } from "./skill/item.ts";

export type Item = Instructions | Rule | Skill | Agent | Command | Server | Hook | Plugin;
