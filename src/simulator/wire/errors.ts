import type { Refusal } from "../refusal.ts";

export function openAiError({ status, message, particulars: { code, param } }: Refusal) {
  const type = code === "insufficient_quota" ? code : status >= 500 ? "server_error" : "invalid_request_error";
  return { error: { message, type, param: param ?? null, code: code ?? null } };
}

const googleStatus: Record<number, string> = { 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 500: "INTERNAL" };

export function googleError({ status, message, particulars: { details } }: Refusal) {
  return { error: { code: status, message, status: googleStatus[status] ?? "INVALID_ARGUMENT", details } };
}
