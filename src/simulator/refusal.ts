export interface Particulars {
  /** OpenAI's `code` and `param`. */
  code?: string;
  param?: string;
  /** Google's `details`. */
  details?: unknown[];
  /** It is Google that refuses, even on the chat endpoint. */
  fromGoogle?: boolean;
  /** It is the model's vendor that refuses, and Bedrock says so. */
  fromModel?: boolean;
  /** Bedrock's error type, where the status does not imply it. */
  exception?: string;
  headers?: Record<string, string>;
}

/** An error reply. Any stage may throw one, and the wire puts it in its vendor's envelope. */
export class Refusal extends Error {
  readonly status: number;
  readonly particulars: Particulars;

  constructor(status: number, message: string, particulars: Particulars = {}) {
    super(message);
    this.status = status;
    this.particulars = particulars;
  }
}

export const invalid = (message: string, particulars?: Particulars) => new Refusal(400, message, particulars);
