/** The process that runs a template: a ChatTemplate on standard input, a Judgement on standard output. */
import { json } from "node:stream/consumers";
import type { ChatTemplate } from "./file.ts";
import { judgeLocally } from "./local.ts";

process.stdout.write(JSON.stringify(await judgeLocally((await json(process.stdin)) as ChatTemplate)));
