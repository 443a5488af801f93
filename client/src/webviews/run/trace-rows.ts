import { html, type TemplateResult } from 'lit';
import type { TraceRow } from '../../../../server/src/protocol/run';
import { fileName, formatTime } from '../shared/format';
import { type Column, field } from '../shared/grid';
import { icon } from '../shared/parts';

const VERDICT_ICONS = { emitted: 'check', duplicate: 'copy', late: 'history' };

/** A row of the trace, with its JSON taken apart. */
export interface ShownRow extends TraceRow {
  readonly cells: ReadonlyMap<string, string | null>;
}

export function shownRow(row: TraceRow): ShownRow {
  return { ...row, cells: cellsOf(row.row) };
}

/** The verdict and its reason, then the keys and the other columns that these rows have. */
export function traceColumns(rows: readonly ShownRow[]): Column<ShownRow>[] {
  const keys = new Set(rows.flatMap((row) => [...cellsOf(row.key).keys()]));
  const cell = (name: string): Column<ShownRow> => ({
    name,
    isKey: keys.has(name),
    text: (row) => row.cells.get(name) ?? null,
  });
  const others = new Set(rows.flatMap((row) => [...row.cells.keys()]).filter((name) => !keys.has(name)));
  return [
    {
      name: 'verdict',
      text: (row) => row.verdict,
      icon: (row) => icon(VERDICT_ICONS[row.verdict]),
      tone: (row) => row.verdict,
    },
    { name: 'batch', numeric: true, text: (row) => String(row.batchId) },
    ...[...keys].map(cell),
    { name: 'why', text: shortReason },
    ...[...others].map(cell),
  ];
}

export function traceDetails(row: ShownRow, action: TemplateResult): TemplateResult {
  const fields = (cells: ShownRow['cells']): TemplateResult[] => [...cells].map(([name, value]) => field(name, value));
  return html`<p>${fullReason(row)}</p><p class="action">${action}</p>
    <h2>Key</h2>${fields(cellsOf(row.key))}
    <h2>Row</h2>${fields(row.cells)}
    <h2>Origin</h2>${field('file', fileName(row.file))}${field('batch', String(row.batchId))}${field('operator', String(row.operatorId))}`;
}

function shortReason({ verdict, expiresAt, watermark }: TraceRow): string {
  if (verdict === 'late') return `watermark was ${utc(watermark)}`;
  return `${verdict === 'emitted' ? 'new key' : 'seen key'}, ${expiresAt ? `expires ${utc(expiresAt)}` : 'never expires'}`;
}

function fullReason({ verdict, expiresAt, watermark }: TraceRow): string {
  if (verdict === 'late')
    return `Dropped as late: its event time is not after the watermark, which earlier batches had moved to ${utc(watermark)}.`;
  const life = expiresAt ? `is kept until the watermark reaches ${utc(expiresAt)}` : 'is kept for ever';
  return verdict === 'emitted'
    ? `Emitted: no row with this key was in the state. The key ${life}.`
    : `Dropped as a duplicate: an earlier row had the same key, which ${life}.`;
}

function utc(time = ''): string {
  const ms = Date.parse(time);
  return Number.isNaN(ms) ? time : `${formatTime(ms)} UTC`;
}

/** Numbers keep their text, since a long does not fit a JavaScript number. */
function cellsOf(json: string): Map<string, string | null> {
  const exact = JSON as typeof JSON & { rawJSON(text: string): unknown };
  const keepDigits = (_: string, value: unknown, context?: { source: string }): unknown =>
    typeof value === 'number' && context ? exact.rawJSON(context.source) : value;
  const fields = Object.entries(JSON.parse(json, keepDigits) as Record<string, unknown>);
  return new Map(
    fields.map(([name, value]) => [name, value === null || typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}
