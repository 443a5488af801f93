import fc from 'fast-check';
import { arrayOf, type DataType, decimalOf, fieldOf, mapOf, STRING, structOf } from '../../src/spark/types';
import type { Value } from '../../src/spark/values';

export const SEEDED = { seed: 2027, numRuns: 150 };

const KINDS = [
  'boolean',
  'byte',
  'short',
  'integer',
  'long',
  'float',
  'double',
  'string',
  'binary',
  'date',
  'timestamp',
  'timestamp_ntz',
] as const;

export const flatType: fc.Arbitrary<DataType> = fc.constantFrom(
  ...KINDS.map((kind) => ({ kind })),
  decimalOf(7, 2),
  decimalOf(18, 0),
  decimalOf(20, 9),
  decimalOf(38, 10),
);

const fieldsOf = (type: fc.Arbitrary<DataType>) =>
  fc.array(type, { minLength: 1, maxLength: 4 }).map((types) => types.map((t, index) => fieldOf(`c${index}`, t)));

export function nestedType(depth = 3): fc.Arbitrary<DataType> {
  if (depth === 0) return flatType;
  const inner = nestedType(depth - 1);
  return fc.oneof(
    { weight: 3, arbitrary: flatType },
    inner.map((element) => arrayOf(element)),
    inner.map((value) => mapOf(STRING, value)),
    fieldsOf(inner).map(structOf),
  );
}

const integer = (bits: number) => fc.integer({ min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 });
const text = fc
  .oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom('a', ' ', ',', '"', '\\', '\n', '\t') }),
    fc.constant('x'.repeat(200)),
  )
  .map((value) => new TextEncoder().encode(value));

function presentValue(type: DataType): fc.Arbitrary<Value> {
  switch (type.kind) {
    case 'boolean':
      return fc.boolean();
    case 'byte':
      return integer(8);
    case 'short':
      return integer(16);
    case 'integer':
      return integer(32);
    case 'long':
      return fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), integer(32).map(BigInt));
    case 'float':
      return fc.float();
    case 'double':
      return fc.oneof(
        fc.double(),
        integer(32).map((cents) => cents / 100),
      );
    case 'decimal':
      return fc.bigInt(1n - 10n ** BigInt(type.precision), 10n ** BigInt(type.precision) - 1n);
    case 'date':
      return fc.integer({ min: -100_000, max: 2_000_000 });
    case 'timestamp':
    case 'timestamp_ntz':
      // Whole milliseconds, which is what the text formats keep by default.
      return fc.bigInt(-2n * 10n ** 12n, 10n ** 14n).map((milliseconds) => milliseconds * 1000n);
    case 'string':
      return text;
    case 'array':
      return fc.array(valueOf(type.element), { maxLength: 3 });
    case 'map':
      return fc.array(fc.tuple(text, valueOf(type.value)), { maxLength: 3 });
    case 'struct':
      return fc.tuple(...type.fields.map((field) => valueOf(field.type)));
    default:
      return fc.uint8Array();
  }
}

const valueOf = (type: DataType): fc.Arbitrary<Value> => fc.option(presentValue(type), { freq: 5 });

/** A schema of such types, and rows of it. */
export function tableOf(type: fc.Arbitrary<DataType>) {
  return fieldsOf(type).chain((schema) =>
    fc
      .array(fc.tuple(...schema.map((field) => valueOf(field.type))), { maxLength: 20, size: 'max' })
      .map((rows) => ({ schema, types: schema.map((field) => field.type), rows })),
  );
}
