import type { IncomingHttpHeaders } from "node:http";
import type { Reply, Request, Turn } from "./conversation.ts";
import type { Behaviour } from "./families.ts";
import { type ChosenFault, chooseFault } from "./faults/index.ts";
import type { AllowedTools } from "./model/permission.ts";
import { namedProfile, type Profile } from "./profiles.ts";
import type { Refusal } from "./refusal.ts";
import type { Option, StreamEvent } from "./wire/wire.ts";

/** One request and its answer. It holds no header or query value, since a gateway may send a real key in either. */
export interface Observed {
  method: string;
  /** Below the address that served it. */
  path: string;
  /** Absent unless the request asked a model for a reply. */
  dialect?: string;
  /** What that dialect has no field for. */
  lacks?: Option[];
  /** The request body as it came, and parsed if it is JSON. */
  text: string;
  body?: unknown;
  /** As it came, with any stored turns that it names. Absent if the body could not be read as a request. */
  request?: Request;
  /** After any faults, with its ids and signatures. */
  reply?: Reply;
  refusal?: Refusal;
  /** What went back: a body, or a stream's events. */
  sent: { status: number; body?: unknown; events?: StreamEvent[] };
}

/** Who sent a request. It may hold real keys, so it must not be stored or logged. */
export interface Caller {
  key: string;
  headers: IncomingHttpHeaders;
  query: URLSearchParams;
}

/** Decides the reply to a request that the vendor accepts. Undefined leaves it to the model. It may throw a Refusal. */
export type Script = (request: Request, behaviour: Behaviour) => Turn | undefined | Promise<Turn | undefined>;

export interface RouteRequest {
  method: string;
  path: string;
  query: URLSearchParams;
}

/** Asked before the simulator's own routes. It gives the plain text to answer with, or undefined to pass. */
export type Route = (request: RouteRequest) => string | undefined | Promise<string | undefined>;

/** What a caller decides about one address. All of it can change while the simulator runs. */
export interface Settings {
  /** Fault names, each with an optional share of requests: `rate-limit:0.4`. */
  faults?: string[];
  /** A vendor, or its name. By default each request's dialect and model decide. */
  profile?: string | Profile;
  allowedTools?: AllowedTools;
  latencyMs?: number;
  script?: Script;
  route?: Route;
  /** Called just before each answer is sent, except those of `route`. */
  observe?(observed: Observed, caller: Caller): void;
  /** A signature verifies only at paths with the same scope. */
  signatureScope?(path: string): string | undefined;
}

/** Settings with their names looked up. */
export interface Setup extends Omit<Settings, "faults" | "profile"> {
  faults: ChosenFault[];
  profile?: Profile;
}

export function setupOf({ faults = [], profile, ...rest }: Settings): Setup {
  return {
    ...rest,
    faults: faults.map(chooseFault),
    profile: typeof profile === "string" ? namedProfile(profile) : profile,
  };
}
