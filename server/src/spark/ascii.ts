// Reading and printing the ASCII parts of UTF-8 text in place. A printer returns the position after its text.

export const SPACE = 0x20;
export const PLUS = 0x2b;
export const MINUS = 0x2d;
export const DOT = 0x2e;
export const ZERO = 0x30;
export const COLON = 0x3a;

export function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

/** The position after the run of digits that starts at `start`. */
export function digitsEnd(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && isDigit(bytes[at]!)) at++;
  return at;
}

export function digitsValue(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) value = value * 10 + (bytes[at]! - ZERO);
  return value;
}

export function skipSign(bytes: Uint8Array, start: number, end: number): number {
  return start < end && (bytes[start] === MINUS || bytes[start] === PLUS) ? start + 1 : start;
}

/** Casts from strings ignore spaces and control characters at both ends. */
function isBlank(byte: number): boolean {
  return byte <= SPACE || byte === 0x7f;
}

export function trimmedStart(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && isBlank(bytes[at]!)) at++;
  return at;
}

export function trimmedEnd(bytes: Uint8Array, start: number, end: number): number {
  let at = end;
  while (at > start && isBlank(bytes[at - 1]!)) at--;
  return at;
}

/** Whether the text at `at` starts with `word`, whatever the case of its ASCII letters. */
export function startsWithWord(bytes: Uint8Array, at: number, end: number, word: string): boolean {
  if (end - at < word.length) return false;
  for (let i = 0; i < word.length; i++) if (lowerCase(bytes[at + i]!) !== lowerCase(word.charCodeAt(i))) return false;
  return true;
}

export function lowerCase(byte: number): number {
  return byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte;
}

export function asciiText(bytes: Uint8Array, start: number, end: number): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset + start, end - start).toString('latin1');
}

export function printAscii(text: string, target: Uint8Array, at: number): number {
  for (let i = 0; i < text.length; i++) target[at + i] = text.charCodeAt(i);
  return at + text.length;
}

/** Prints a whole number that is not negative, with zeros in front to make at least `width` digits. */
export function printDigits(value: number, width: number, target: Uint8Array, at: number): number {
  let length = 1;
  for (let bound = 10; value >= bound; bound *= 10) length++;
  const end = at + Math.max(length, width);
  let position = end;
  let rest = value;
  for (; rest > 0x7fffffff; rest = Math.floor(rest / 10)) target[--position] = ZERO + (rest % 10);
  for (let small = rest | 0; position > at; small = (small / 10) | 0) target[--position] = ZERO + (small % 10);
  return end;
}
