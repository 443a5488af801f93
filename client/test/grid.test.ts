import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { GridScroll } from '../src/webviews/shared/grid-scroll';
import { PagedRows } from '../src/webviews/shared/paged-rows';

const scrollOf = (rows: number) => Object.assign(new GridScroll(), { rows, viewHeight: 500 });

test.each([1, 22, 23, 1000, 5_000_000, 2_000_000_000])('the scroll bar reaches both ends of %i rows', (rows) => {
  const scroll = scrollOf(rows);
  expect(scroll.range).toBeLessThan(2 ** 24);
  scroll.barPosition = scroll.range;
  expect(scroll.visibleRows().at(-1)).toBe(rows - 1);
  scroll.barPosition = 0;
  expect(scroll.visibleRows()[0]).toBe(0);
});

test('a row that was revealed stays in view when the scroll bar rounds its position', () => {
  const scroll = scrollOf(2_000_000_000);
  scroll.reveal(1_234_567_890);
  scroll.barPosition = Math.round(scroll.barPosition);
  expect(scroll.visibleRows()).toContain(1_234_567_890);
});

test('only the pages that are looked at are fetched, and those flown past are skipped', async () => {
  const offsets: number[] = [];
  const fetch = async (offset: number, limit: number) => {
    offsets.push(offset);
    return { rows: Array.from({ length: limit }, (_, index) => offset + index), total: 5_000_000 };
  };
  const rows = new PagedRows(fetch, () => {});
  await rows.opened;
  for (const index of [1_000_000, 2_000_000, 4_999_999]) expect(rows.at(index)).toBeUndefined();
  await setImmediate();
  rows.at(4_999_999);
  await setImmediate();
  expect(rows.at(4_999_999)).toBe(4_999_999);
  expect(offsets).toEqual([0, 1_000_000, 4_999_800]);
});
