/**
 * A value in Spark's internal form. Its `DataType` says how to read it:
 *
 * | Type | Form |
 * | --- | --- |
 * | boolean | `boolean` |
 * | byte, short, integer, float, double, date (days), year-month interval | `number` |
 * | long, timestamps and day-time interval (microseconds), decimal (unscaled) | `bigint` |
 * | string (UTF-8), binary | `Uint8Array` |
 * | array, struct (by position) | `Value[]` |
 * | map | `Value[]` of `[key, value]` pairs, in stored order |
 */
export type Value = null | boolean | number | bigint | Uint8Array | readonly Value[];

/** One internal row: a value for each field of its schema. */
export type Row = readonly Value[];
