import { hasTrait } from "../../../conversation/models.ts";
import type { Signature, SignatureRules } from "../../../dialects/outline.ts";
import type { PairedHistory } from "../history.ts";
import type { Level } from "./catalog.ts";
import type { Violation } from "./violation.ts";

interface Issuer {
  signer?: SignatureRules;
  /** Whether a signature, given as text and as the hex of its first bytes, is of this issuer. */
  issued(text: string, hex: string): boolean;
  mark: string;
  severity: Level;
}

/** Protobuf's field 2, which holds a field 1. A length takes one or more bytes. */
const envelope = "^12([89a-f].)*[0-7].0a([89a-f].)*[0-7].";
const claudeBytes = new RegExp(`${envelope}08`);
const geminiBytes = new RegExp(`${envelope}01|^(0a([89a-f].)*[0-7].)?018f3d`);

/** No vendor documents its form. These are the forms of recorded signatures, and the less plain ones only warn. */
const issuers: Issuer[] = [
  {
    signer: "openai",
    issued: (text) => text.startsWith("gAAAAA"),
    mark: "it begins gAAAAA, as OpenAI's do",
    severity: "problem",
  },
  {
    issued: (text) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(-\d+)?$/.test(text),
    mark: "it is a UUID, as DeepSeek's are",
    severity: "problem",
  },
  {
    signer: "claude",
    issued: (_, hex) => claudeBytes.test(hex),
    mark: "it begins as Claude's do",
    severity: "warning",
  },
  {
    signer: "gemini",
    issued: (_, hex) => geminiBytes.test(hex),
    mark: "it begins as Gemini's do",
    severity: "warning",
  },
];

export function foreignSignature({ path, value, form }: Signature, history: PairedHistory): Violation | undefined {
  const { signer, model = "" } = history;
  // A router's own wrapping names the issuer, and the router leaves out what the model cannot read.
  const reachesVendor = signer === "openai" ? hasTrait("reasoning-items", model) : signer && form === "base64";
  if (!reachesVendor || typeof value !== "string") return undefined;
  const hex = Buffer.from(value.slice(0, 16), "base64").toString("hex");
  const issuer = issuers.find(({ issued }) => issued(value, hex));
  if (!issuer || issuer.signer === (signer === "maybe-claude" ? "claude" : signer)) return undefined;
  const message = `This is another vendor's signature: ${issuer.mark}.`;
  return { rule: "signature-foreign", path, severity: issuer.severity, message };
}
