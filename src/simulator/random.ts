import { createHash } from "node:crypto";

/** Repeatable noise: the same seed gives the same draws. */
export class Random {
  #seed: number;
  #draws = 0;

  constructor(seed: number) {
    this.#seed = seed;
  }

  next(): number {
    return (
      createHash("sha256")
        .update(`${this.#seed}:${this.#draws++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  chance(share: number): boolean {
    return share >= 1 || this.next() < share;
  }

  below(count: number): number {
    return Math.floor(this.next() * count);
  }

  pick<Item>(items: readonly [Item, ...Item[]]): Item {
    return items[this.below(items.length)] ?? items[0];
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    return items
      .map((item) => ({ item, rank: this.next() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }
}
