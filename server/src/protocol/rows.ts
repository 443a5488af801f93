import { fromUtf8, toUtf8 } from '../base/utf8';
import { frame, unframe } from './framing';
import type { Cell, PackedRows } from './table';

export type { Cell, Heading, PackedRows } from './table';

/** From this many rows on, Arrow's fixed cost pays for itself. `npm run bench transport` measures it. */
export const ARROW_FROM_ROWS = 1000;

export async function packRows(
  rows: readonly (readonly Cell[])[],
  encoding: PackedRows['encoding'] = rows.length < ARROW_FROM_ROWS ? 'framed' : 'arrow',
): Promise<PackedRows> {
  if (encoding === 'framed') return { encoding, bytes: frame(rows.map((row) => toUtf8(JSON.stringify(row)))) };
  const { rowsToArrow } = await import('./arrow-rows');
  return { encoding, bytes: rowsToArrow(rows) };
}

export async function unpackRows({ encoding, bytes }: PackedRows): Promise<Cell[][]> {
  if (encoding === 'framed') return unframe(bytes).map((row) => JSON.parse(fromUtf8(row)) as Cell[]);
  const { rowsFromArrow } = await import('./arrow-rows');
  return rowsFromArrow(bytes);
}
