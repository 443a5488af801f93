/** `2,500` */
export function formatCount(count: number): string {
  return count.toLocaleString('en');
}

/** `1 row`, `2,500 rows`. */
export function countOf(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** `32 MiB`, for a message that states a limit. */
export function inMebibytes(bytes: number): string {
  return `${bytes / 2 ** 20} MiB`;
}

/** The first `length` characters, and `…` if there are more. */
export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
