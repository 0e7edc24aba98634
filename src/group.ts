export function groupBy<Item, Key>(items: Iterable<Item>, key: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const name = key(item);
    // V8 sees that some groups last, and would then put every later `[item]` where it is seldom collected.
    if (!groups.get(name)?.push(item)) groups.set(name, Array.of(item));
  }
  return groups;
}
