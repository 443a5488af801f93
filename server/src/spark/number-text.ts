import {
  asciiText,
  DOT,
  digitsEnd,
  digitsValue,
  lowerCase,
  MINUS,
  printAscii,
  printDigits,
  skipSign,
  ZERO,
} from './ascii';
import { negate, readNumber, readQuotient, readRemainder, writeNumber, writeScaled } from './int64';

// Numbers as Java reads and prints them, over ranges of bytes. No parser here skips blanks.

/** Room for any long, float or double. */
export const MAX_NUMBER_LENGTH = 26;

/** The powers of ten that a double holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

const EXACT_DIGITS = 15;
const MILLION = 1_000_000;
const LETTER_E = 0x65;
const magnitude = new Int32Array(2);

/** `[+-]digits`, or NaN. The caller checks the range. */
export function parseInteger(bytes: Uint8Array, start: number, end: number): number {
  const first = skipSign(bytes, start, end);
  if (first === end || digitsEnd(bytes, first, end) !== end) return Number.NaN;
  const value = digitsValue(bytes, first, end);
  return bytes[start] === MINUS ? 0 - value : value;
}

/** Reads `[+-]digits` into two words. False if it is no number, or does not fit. */
export function parseLong(bytes: Uint8Array, start: number, end: number, words: Int32Array, index: number): boolean {
  const first = skipSign(bytes, start, end);
  if (first === end || digitsEnd(bytes, first, end) !== end) return false;
  const sign = bytes[start] === MINUS ? -1 : 1;
  if (end - first <= EXACT_DIGITS) {
    writeNumber(sign * digitsValue(bytes, first, end), words, index);
    return true;
  }
  const millions = digitsValue(bytes, first, end - 6);
  return (
    millions < 1e13 && writeScaled(sign * millions, MILLION, sign * digitsValue(bytes, end - 6, end), words, index)
  );
}

/** `[+-]digits[.digits][e[+-]digits]`, or NaN. Words such as `Infinity` differ by format, and are the caller's. */
export function parseDouble(bytes: Uint8Array, start: number, end: number): number {
  let mantissa = 0;
  let digits = 0;
  let point = -1;
  let at = skipSign(bytes, start, end);
  for (; at < end; at++) {
    const digit = bytes[at]! - ZERO;
    if (digit >= 0 && digit <= 9) {
      mantissa = mantissa * 10 + digit;
      digits++;
    } else if (bytes[at] === DOT && point < 0) point = digits;
    else break;
  }
  if (digits === 0 || (at < end && lowerCase(bytes[at]!) !== LETTER_E)) return Number.NaN;
  const power = (at < end ? parseInteger(bytes, at + 1, end) : 0) - (point < 0 ? 0 : digits - point);
  if (Number.isNaN(power)) return power;
  if (mantissa > Number.MAX_SAFE_INTEGER || Math.abs(power) >= POWERS_OF_TEN.length) {
    return Number(asciiText(bytes, start, end));
  }
  // Both operands are exact, so there is one rounding, and it is the right one.
  const value = power < 0 ? mantissa / POWERS_OF_TEN[-power]! : mantissa * POWERS_OF_TEN[power]!;
  return bytes[start] === MINUS ? -value : value;
}

export function parseFloat32(bytes: Uint8Array, start: number, end: number): number {
  const double = parseDouble(bytes, start, end);
  const nearest = Math.fround(double);
  const other = 2 * double - nearest;
  if (nearest === double || !Number.isFinite(other) || Math.fround(other) !== other) return nearest;
  // The double lies halfway between two floats, so only the text can tell which is nearer.
  const significant = (text: string): string => text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
  const written = significant(asciiText(bytes, start, end));
  const halfway = significant(String(BigInt(double * 2 ** 150) * 5n ** 150n));
  if (written === halfway) return nearest;
  return written > halfway === Math.abs(other) > Math.abs(nearest) ? other : nearest;
}

export function printInteger(value: number, target: Uint8Array, at: number): number {
  if (value >= 0) return printDigits(value, 1, target, at);
  target[at] = MINUS;
  return printDigits(-value, 1, target, at + 1);
}

export function printLong(words: Int32Array, index: number, target: Uint8Array, at: number): number {
  const value = readNumber(words, index);
  if (Number.isSafeInteger(value)) return printInteger(value, target, at);
  magnitude[0] = words[index]!;
  magnitude[1] = words[index + 1]!;
  if (value < 0) negate(magnitude, 0);
  if (magnitude[1] < 0) return printAscii('-9223372036854775808', target, at);
  const millions = readQuotient(magnitude, 0, MILLION);
  const next = printInteger(Math.sign(value) * millions, target, at);
  return printDigits(readRemainder(magnitude, 0, MILLION, millions), 6, target, next);
}

export function printDouble(value: number, target: Uint8Array, at: number): number {
  const size = Math.abs(value);
  if (size >= 1e-3 && size < 1e7) {
    // Prices and readings have few decimals. No other text of up to 15 digits reads back as the same double.
    for (let decimals = 1; decimals <= 8; decimals++) {
      const unit = POWERS_OF_TEN[decimals]!;
      const scaled = Math.round(size * unit);
      if (scaled / unit !== size) continue;
      if (value < 0) target[at] = MINUS;
      const whole = Math.floor(size);
      const point = printDigits(whole, 1, target, value < 0 ? at + 1 : at);
      target[point] = DOT;
      return printDigits(scaled - whole * unit, decimals, target, point + 1);
    }
  }
  return printAscii(formatDouble(value), target, at);
}

export function printFloat(value: number, target: Uint8Array, at: number): number {
  return printAscii(formatFloat(value), target, at);
}

/** Java's `Double.toString`: `12.5` or `1.25E7`. */
export function formatDouble(value: number): string {
  return formatLargeWhole(value, 53) ?? formatShortest(value);
}

/** From where a type skips whole numbers up to 2^63, Java 17 prints all but the digits that are pure rounding error. */
function formatLargeWhole(value: number, significantBits: number): string | undefined {
  const size = Math.abs(value);
  if (!(size >= 2 ** significantBits && size < 2 ** 63)) return undefined;
  const whole = BigInt(size);
  const error = 2 ** Math.max(whole.toString(2).length - significantBits - 2, 0);
  const unit = 10n ** BigInt(String(error).length - 1);
  const digits = String(((whole + unit / 2n) / unit) * unit);
  return `${value < 0 ? '-' : ''}${digits[0]}.${digits.slice(1).replace(/0+$/, '') || 0}E${digits.length - 1}`;
}

/** The fewest digits that read back as the same double. */
function formatShortest(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? `${value}.0` : String(value);
  if (size === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  if (!Number.isFinite(value)) return String(value);
  const shortest = value.toExponential();
  return (shortest.includes('.') ? shortest : value.toExponential(1)).replace(/e\+?/, 'E');
}

export function formatFloat(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return formatShortest(value);
  const whole = formatLargeWhole(value, 24);
  if (whole) return whole;
  for (let digits = 2; ; digits++) {
    const rounded = roundHalfEven(value, digits);
    if (Math.fround(rounded) === value) return formatShortest(rounded);
  }
}

/** To this many significant digits. `toPrecision` rounds a tie away from zero. */
function roundHalfEven(value: number, digits: number): number {
  const longer = value.toExponential(digits);
  const isTie = Number(longer) === value && /[02468]5e/.test(longer);
  return Number(isTie ? longer.replace('5e', 'e') : value.toPrecision(digits));
}
