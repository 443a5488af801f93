/**
 * A value as the editor shows it. Scalars are already printed, so that longs and decimals stay exact.
 * A struct is an object, and a map is an array of `{ key, value }`.
 */
export type Cell = null | string | readonly Cell[] | { readonly [field: string]: Cell };

export interface Heading {
  readonly name: string;
  /** As plans print it: `bigint`, `array<string>`. */
  readonly type: string;
}

/** Rows on their way from the worker to the editor. */
export interface PackedRows {
  readonly encoding: 'framed' | 'arrow';
  readonly bytes: Uint8Array;
}
