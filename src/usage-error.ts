/** A mistake in what the user gave us. The CLI prints the message alone and exits with 2. */
export class UsageError extends Error {}
