import { toUtf8 } from '../../base/utf8';
import { COLON, MINUS, PLUS, printAscii, printDigits } from '../ascii';
import { POWERS_OF_TEN } from '../number-text';
import { Civil, DAY_NAMES, MONTH_NAMES, weekdayOf } from './calendar';
import type { Instant } from './instant';
import { printYear } from './iso';
import { type OffsetStyle, offsetStyle, type PatternPart, splitPattern } from './pattern-syntax';
import type { Zone } from './zone';

export interface TimePrinter {
  /** The room that `print` needs. */
  readonly maxLength: number;
  /** Returns the position after the text. */
  print(instant: Instant, zone: Zone, target: Uint8Array, at: number): number;
}

class Moment extends Civil {
  micros = 0;
  offset = 0;
}

type Step = (moment: Moment, target: Uint8Array, at: number) => number;

const MAX_FIELD_LENGTH = 12;
const QUARTERS = ['1st quarter', '2nd quarter', '3rd quarter', '4th quarter'];

const NUMBERS: Record<string, (moment: Moment) => number> = {
  D: (moment) => moment.dayOfYear,
  M: (moment) => moment.month,
  d: (moment) => moment.day,
  Q: (moment) => moment.quarter,
  F: (moment) => ((moment.day - 1) % 7) + 1,
  H: (moment) => moment.hour,
  k: (moment) => moment.hour || 24,
  K: (moment) => moment.hour % 12,
  h: (moment) => moment.hour % 12 || 12,
  m: (moment) => moment.minute,
  s: (moment) => moment.second,
};

export function compilePrinter(pattern: string): TimePrinter {
  const steps = splitPattern(pattern, 'print').flatMap(stepsOf);
  const moment = new Moment();
  return {
    maxLength: steps.length * MAX_FIELD_LENGTH + pattern.length * 3,
    print(instant, zone, target, start) {
      moment.offset = zone.offsetAt(instant.seconds);
      moment.micros = instant.micros;
      moment.setSeconds(instant.seconds + moment.offset);
      let at = start;
      for (let i = 0; i < steps.length; i++) at = steps[i]!(moment, target, at);
      return at;
    },
  };
}

function stepsOf(part: PatternPart): Step[] {
  if (part.kind === 'optional') return part.parts.flatMap(stepsOf);
  if (part.kind === 'field') return [fieldStep(part.letter.replace('L', 'M').replace('q', 'Q'), part.count)];
  const bytes = toUtf8(part.text);
  return [
    (_, target, at) => {
      for (let i = 0; i < bytes.length; i++) target[at + i] = bytes[i]!;
      return at + bytes.length;
    },
  ];
}

function fieldStep(letter: string, count: number): Step {
  const named = (names: readonly string[], index: (moment: Moment) => number): Step => {
    const texts = count < 4 ? names.map((name) => name.slice(0, 3)) : names;
    return (moment, target, at) => printAscii(texts[index(moment)]!, target, at);
  };
  if (letter === 'E') return named(DAY_NAMES, (moment) => weekdayOf(moment.days));
  if (letter === 'a') return named(['AM', 'PM'], (moment) => (moment.hour < 12 ? 0 : 1));
  if (letter === 'M' && count > 2) return named(MONTH_NAMES, (moment) => moment.month - 1);
  if (letter === 'Q' && count > 2) {
    return named(count === 3 ? ['Q1', 'Q2', 'Q3', 'Q4'] : QUARTERS, (moment) => moment.quarter - 1);
  }
  if (letter === 'y') {
    if (count === 2) return (moment, target, at) => printDigits(Math.abs(moment.year) % 100, 2, target, at);
    return (moment, target, at) => printYear(moment.year, count, target, at);
  }
  if (letter === 'S') {
    const unit = POWERS_OF_TEN[9 - count]!;
    return (moment, target, at) => printDigits(Math.floor((moment.micros * 1000) / unit), count, target, at);
  }
  const number = NUMBERS[letter];
  if (number) return (moment, target, at) => printDigits(number(moment), count, target, at);
  const style = offsetStyle(letter, count);
  return (moment, target, at) => printOffset(moment.offset, style, target, at);
}

function printOffset(offset: number, style: OffsetStyle, target: Uint8Array, start: number): number {
  const size = Math.abs(offset) - (style.mostParts < 3 ? Math.abs(offset) % 60 : 0);
  if (size === 0 && style.zulu) return printAscii('Z', target, start);
  target[start] = offset < 0 && size > 0 ? MINUS : PLUS;
  let at = start + 1;
  for (let part = 0, unit = 3600, rest = size; part < style.leastParts || rest > 0; part++, rest %= unit, unit /= 60) {
    if (part > 0 && style.colons) target[at++] = COLON;
    at = printDigits(Math.floor(rest / unit), 2, target, at);
  }
  return at;
}
