import type { Provider } from "../config/provider.ts";
import { otherRoutes, versionedRoute } from "../config/routes.ts";
import { NoVerdict } from "../experiment/probe.ts";
import { attemptOpening, twoCalls } from "../scenario/opening.ts";
import { Failure, mayBeWrongPath } from "../transport/failure.ts";
import { newView, type Session } from "./session.ts";

const aboutTools =
  /(not|n't|that) support\w* \W?(tool|function)|(tool|function)[\w\W]{0,16} (is|are) not (supported|enabled|available)/i;

/**
 * One request goes first, so that a wrong key or address costs one request and not one a probe.
 * Returns the session to go on with, which is on another route if the endpoint said that the model is served there,
 * or if the base URL lacks its version path.
 */
export async function greet(
  first: Session,
  streamed: boolean,
  sessionOn: (route: Provider) => Session,
): Promise<Session> {
  const { provider } = first.endpoint;
  if (provider.unlisted) throw new NoVerdict(provider.unlisted.outcome, provider.unlisted.summary);
  try {
    return await open(first, streamed);
  } catch (error) {
    const named = isWrongRoute(error) ? otherRoutes(provider, error.said) : [];
    const versioned = mayBeWrongPath(error) ? versionedRoute(provider) : undefined;
    for (const route of versioned ? [...named, versioned] : named) {
      const session = await open(sessionOn(route), streamed).catch((next) => {
        if (!isWrongRoute(next) && !mayBeWrongPath(next)) throw next;
      });
      if (session) return session;
    }
    throw error;
  }
}

const isWrongRoute = (error: unknown): error is Failure =>
  error instanceof Failure && (error.outcome === "endpoint-unsupported" || error.outcome === "request-refused");

async function open(session: Session, streamed: boolean): Promise<Session> {
  const { refusal, relay } = await attemptOpening(session.target(newView(streamed)), twoCalls, 0);
  if (!refusal || refusal.kind === "bad-generation") return session;
  const { message } = refusal;
  if (aboutTools.test(message) && otherRoutes(session.endpoint.provider, message).length === 0) {
    throw new NoVerdict("unsupported", `Tools are refused: ${message}`);
  }
  // These are findings, and other kinds of request may work.
  if (refusal.crash || relay?.refusal?.mistranslated) return session;
  const summary = `The first request was refused, though one without tools works: ${message} Check the model, dialect and body.`;
  throw new Failure("request-refused", summary, message);
}
