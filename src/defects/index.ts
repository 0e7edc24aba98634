// The catalogue of defects. A finding is one of these, seen on one or more targets.

import type { Defect } from "./defect.ts";
import { pairingDefects } from "./pairing.ts";
import { replyDefects } from "./replies.ts";
import { requestDefects } from "./requests.ts";
import { signatureDefects } from "./signatures.ts";
import { streamDefects } from "./streams.ts";

export type { Defect };

export const defects = { ...pairingDefects, ...signatureDefects, ...requestDefects, ...replyDefects, ...streamDefects };

export type DefectId = keyof typeof defects;
