export function printRow(cells: readonly string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export async function repeat<Result>(times: number, run: () => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < times) results.push(await run());
  return results;
}

export function median<Item>(items: readonly Item[], measure: (item: Item) => number): Item {
  return items.toSorted((a, b) => measure(a) - measure(b))[items.length >> 1]!;
}
