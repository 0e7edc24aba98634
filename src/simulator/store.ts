const maxCharacters = 16 * 2 ** 20;

/** Keeps copies of values and forgets the oldest, so that a simulator can run for ever. */
export class Store<Value> {
  #entries = new Map<string, string>();
  #size = 0;

  get(key: string): Value | undefined {
    const text = this.#entries.get(key);
    return text === undefined ? undefined : JSON.parse(text);
  }

  set(key: string, value: Value): void {
    this.delete(key);
    for (const oldest of this.#entries.keys()) {
      if (this.#size <= maxCharacters) break;
      this.delete(oldest);
    }
    const text = JSON.stringify(value);
    this.#entries.set(key, text);
    this.#size += key.length + text.length;
  }

  delete(key: string): void {
    const text = this.#entries.get(key);
    if (text !== undefined) this.#size -= key.length + text.length;
    this.#entries.delete(key);
  }
}
