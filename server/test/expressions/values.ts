import fc from 'fast-check';
import { toUtf8 } from '../../src/base/utf8';
import type { DataType } from '../../src/spark/types';
import type { Value } from '../../src/spark/values';

const PIECES = ['a', 'B', ' ', '1', '-', '.', '%', '_', 'é', '😀', '2024-03-10', ' 02:30:00', 'Z', '{"a":1}'];

const signed = (bits: number) => fc.bigInt(-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n);

/** Any value of a type, or null. */
export function anyValue(type: DataType): fc.Arbitrary<Value> {
  return fc.option(present(type), { freq: 6 });
}

function present(type: DataType): fc.Arbitrary<Value> {
  switch (type.kind) {
    case 'boolean':
      return fc.boolean();
    case 'byte':
      return signed(8).map(Number);
    case 'integer':
    case 'date':
      // Large counts would only make `repeat` and `sequence` slow.
      return fc.oneof(signed(6).map(Number), signed(10).map(Number), fc.constantFrom(2 ** 31 - 1, -(2 ** 31)));
    case 'float':
      return fc.float();
    case 'double':
      return fc.oneof(
        fc.double(),
        signed(20).map((cents) => Number(cents) / 100),
      );
    case 'long':
    case 'timestamp':
      return fc.oneof(signed(8), signed(52), signed(64));
    case 'decimal': {
      const most = 10n ** BigInt(type.precision) - 1n;
      return fc.oneof(signed(10), fc.bigInt(-most, most));
    }
    case 'array':
      return fc.array(anyValue(type.element), { maxLength: 3 });
    case 'map':
      return fc.array(fc.tuple(present(type.key), anyValue(type.value)), { maxLength: 1 });
    case 'struct':
      return fc.tuple(...type.fields.map((field) => anyValue(field.type)));
    default:
      return fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 4 }).map(toUtf8);
  }
}
