import { anthropic } from "./anthropic.ts";
import { chat } from "./chat/index.ts";
import { converse } from "./converse.ts";
import { gemini } from "./gemini.ts";
import { interactions } from "./interactions.ts";
import { responses } from "./responses/index.ts";
import type { Wire } from "./wire.ts";

export const wires: Wire[] = [chat, responses, anthropic, gemini, interactions, converse];
