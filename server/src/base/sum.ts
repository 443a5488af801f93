export function sum(numbers: readonly number[]): number;
export function sum<Item>(items: readonly Item[], measure: (item: Item) => number): number;
export function sum<Item>(items: readonly Item[], measure: (item: Item) => number = Number): number {
  return items.reduce((total, item) => total + measure(item), 0);
}
