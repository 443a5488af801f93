import { expect, test } from 'vitest';
import { toUtf8 } from '../../src/base/utf8';
import { hashRow, partitionOf } from '../../src/spark/hash';
import { INTEGER, LONG, STRING } from '../../src/spark/types';

test.each([
  [[STRING], [toUtf8('evt-00000')], -991815068],
  [[STRING], [toUtf8('é')], 2119106806],
  [[INTEGER], [1], -559580957],
  [[LONG], [1n], -1712319331],
  [[STRING, LONG], [toUtf8('abc'), 7n], 1222896727],
  [[STRING], [null], 42],
])('hashes as Spark does: case %#', (types, row, expected) => {
  expect(hashRow(types, row)).toBe(expected);
});

test('a partition is never negative', () => {
  expect([-7, -6, 7, -(2 ** 31)].map((hash) => partitionOf(hash, 3))).toEqual([2, 0, 1, 1]);
});
