import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ARROW_FROM_ELEMENTS, packElements, unpackElements } from '../../src/protocol/elements';
import { frame, isFramed, unframe } from '../../src/protocol/framing';

test('a frame is a size, its bytes, and -1 at the end', () => {
  expect([...frame([Uint8Array.of(7, 8), Uint8Array.of()])]).toEqual([
    0, 0, 0, 2, 7, 8, 0, 0, 0, 0, 255, 255, 255, 255,
  ]);
});

test('a framed list that is cut anywhere is refused', () => {
  const bytes = frame([Uint8Array.of(1, 2, 3), Uint8Array.of(4)]);
  for (let length = 0; length < bytes.length; length++) {
    expect(() => unframe(bytes.subarray(0, length))).toThrow('cut short');
  }
});

test.each(['framed', 'arrow'] as const)('any values come back from %s, at any alignment', async (encoding) => {
  const values = fc.array(fc.jsonValue({ stringUnit: 'binary', maxDepth: 3 }));
  const roundTrip = fc.asyncProperty(values, fc.nat(7), async (elements, shift) => {
    const packed = await packElements(elements, encoding);
    const shifted = Uint8Array.from([...new Uint8Array(shift), ...packed]).subarray(shift);
    expect(JSON.stringify(await unpackElements(shifted))).toBe(JSON.stringify(elements));
  });
  await fc.assert(roundTrip, {
    seed: 1,
    examples: [
      [[], 0],
      [['a\nb', '\ufeff', '\ud800'], 1],
    ],
  });
});

test('long lists go as Arrow', async () => {
  const list = (length: number) => packElements(Array.from({ length }, () => 'x'));
  expect(isFramed(await list(ARROW_FROM_ELEMENTS - 1))).toBe(true);
  expect(isFramed(await list(ARROW_FROM_ELEMENTS))).toBe(false);
});
