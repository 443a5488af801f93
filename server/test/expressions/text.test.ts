import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asciiText } from '../../src/spark/ascii';
import { formatDecimal, parseDecimal, parseDecimalInto } from '../../src/spark/decimal';
import { readBigInt } from '../../src/spark/int64';
import {
  formatDouble,
  formatFloat,
  parseDouble,
  parseFloat32,
  parseLong,
  printDouble,
  printLong,
} from '../../src/spark/number-text';
import { Instant } from '../../src/spark/time/instant';
import { formatDate, formatTimestamp, parseDate, parseTimestamp } from '../../src/spark/time/iso';
import { compileParser, compilePrinter } from '../../src/spark/time/pattern';
import { UTC, zoneOf } from '../../src/spark/time/zone';
import { decimalOf } from '../../src/spark/types';

function holds<Value>(values: fc.Arbitrary<Value>, check: (value: Value) => void) {
  for (const value of fc.sample(values, { seed: 1, numRuns: 1000 })) check(value);
}

/** The text between other digits, which a parser must not read. */
const within = (text: string) => [Buffer.from(`9${text}9`), 1, text.length + 1] as const;

const target = new Uint8Array(400);
const words = new Int32Array(4);
const longs = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
const finite = { noNaN: true, noDefaultInfinity: true };

test('a long prints as it was read, and one past the range is refused', () => {
  holds(fc.oneof(longs, fc.bigInt(-(2n ** 64n), 2n ** 64n)), (value) => {
    const fits = BigInt.asIntN(64, value) === value;
    expect(parseLong(...within(String(value)), words, 2)).toBe(fits);
    if (fits)
      expect([readBigInt(words, 2), asciiText(target, 0, printLong(words, 2, target, 0))]).toEqual([
        value,
        String(value),
      ]);
  });
});

test('doubles and floats read back from their text', () => {
  holds(
    fc.oneof(
      fc.double(finite),
      fc.integer().map((value) => value / 1000),
    ),
    (value) => {
      expect(asciiText(target, 0, printDouble(value, target, 0))).toBe(formatDouble(value));
      expect(parseDouble(...within(formatDouble(value)))).toBe(value);
    },
  );
  holds(fc.float(finite), (value) => expect(parseFloat32(...within(formatFloat(value)))).toBe(value));
});

test('a decimal is read alike from bytes and from a string', () => {
  holds(fc.tuple(fc.bigInt(-(10n ** 12n), 10n ** 12n), fc.nat(8), fc.nat(8)), ([unscaled, decimals, scale]) => {
    const text = formatDecimal(unscaled, decimals);
    const type = decimalOf(12, scale);
    expect(parseDecimalInto(...within(text), type, words, 0) ? readBigInt(words, 0) : undefined).toBe(
      parseDecimal(text, type),
    );
  });
});

test("dates agree with JavaScript's calendar", () => {
  holds(fc.integer({ min: -719_528, max: 2_932_896 }), (days) => {
    const text = new Date(days * 86_400_000).toISOString().slice(0, 10);
    expect([formatDate(days), parseDate(...within(text))]).toEqual([text, days]);
  });
});

test('every timestamp reads back from its text', () => {
  holds(longs, (micros) => {
    const instant = new Instant();
    expect(parseTimestamp(...within(formatTimestamp(micros)), UTC, instant) && instant.toMicros()).toBe(micros);
  });
});

test.each(['America/Los_Angeles', 'Australia/Lord_Howe', '-03:30'])(
  'a pattern with an offset keeps the instant in %s',
  (id) => {
    const pattern = "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX";
    const [printer, parse] = [compilePrinter(pattern), compileParser(pattern)];
    holds(fc.bigInt(-4n * 10n ** 15n, 4n * 10n ** 15n), (micros) => {
      const end = printer.print(new Instant().set(micros), zoneOf(id), target, 0);
      const instant = new Instant();
      expect(parse(target, 0, end, UTC, instant) && instant.toMicros()).toBe(micros);
    });
  },
);
