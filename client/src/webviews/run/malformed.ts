import { html, type TemplateResult } from 'lit';
import { formatCount } from '../../../../server/src/base/wording';
import type { MalformedRow, Sampled } from '../../../../server/src/protocol/run';
import { fileName, sampleSize } from '../shared/format';
import { type Column, grid } from '../shared/grid';

const COLUMNS: readonly Column<MalformedRow>[] = [
  { name: 'file', text: (row) => fileName(row.path) },
  { name: 'byte', numeric: true, text: (row) => formatCount(row.offset) },
  { name: 'batch', numeric: true, text: (row) => String(row.batchId) },
  { name: 'reason', text: (row) => row.reason },
  { name: 'text', text: (row) => row.text },
];

export function malformedTable({ rows, total }: Sampled<MalformedRow>): TemplateResult {
  return html`${grid({ label: 'Malformed rows', columns: COLUMNS, rows })}
    <footer class="status">${sampleSize(rows.length, total)} could not be parsed</footer>`;
}
