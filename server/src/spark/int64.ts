// 64-bit integers as two 32-bit words, the lower first, which is how columns hold them.
// `index` is the position of the lower word. Only `readBigInt` makes a BigInt.

export const WORD = 2 ** 32;

const scratch = new BigInt64Array(1);
const scratchWords = new Int32Array(scratch.buffer);

export function readBigInt(words: Int32Array, index: number): bigint {
  scratchWords[0] = words[index]!;
  scratchWords[1] = words[index + 1]!;
  return scratch[0]!;
}

/** Keeps the low 64 bits. */
export function writeBigInt(value: bigint, words: Int32Array, index: number): void {
  scratch[0] = value;
  words[index] = scratchWords[0]!;
  words[index + 1] = scratchWords[1]!;
}

/** The nearest double, which is exact up to 2^53. */
export function readNumber(words: Int32Array, index: number): number {
  return words[index + 1]! * WORD + (words[index]! >>> 0);
}

/** `value` must be whole, and within the range of a long. */
export function writeNumber(value: number, words: Int32Array, index: number): void {
  words[index] = value;
  words[index + 1] = Math.floor(value / WORD);
}

/**
 * Writes `whole * unit + part`, wrapping round, and says whether it fits.
 * `whole` is below 2^53, `unit` at most 2^20, and `part` below 2^32, all in size.
 */
export function writeScaled(whole: number, unit: number, part: number, words: Int32Array, index: number): boolean {
  const upper = Math.floor(whole / WORD);
  const lower = (whole - upper * WORD) * unit + part;
  const high = upper * unit + Math.floor(lower / WORD);
  words[index] = lower;
  words[index + 1] = high;
  return high === (high | 0);
}

/** The quotient by a `unit` of 2^10 to 2^20, rounded down. */
export function readQuotient(words: Int32Array, index: number, unit: number): number {
  const high = words[index + 1]!;
  const upper = Math.floor(high / unit);
  return upper * WORD + Math.floor(((high - upper * unit) * WORD + (words[index]! >>> 0)) / unit);
}

/** What is left after `readQuotient`: never negative. */
export function readRemainder(words: Int32Array, index: number, unit: number, quotient: number): number {
  return (words[index]! - Math.imul(quotient, unit)) | 0;
}

export function negate(words: Int32Array, index: number): void {
  words[index + 1] = words[index] === 0 ? -words[index + 1]! : ~words[index + 1]!;
  words[index] = -words[index]!;
}
