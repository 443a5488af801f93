import type { TraceRow } from '../../../server/src/protocol/run';
import type { TraceFilter, TracePage } from '../webviews/run/model';

/** A page of the rows that hold every word, in any letter case, and how many got each verdict. */
export function searchTrace(trace: readonly TraceRow[], filter: TraceFilter, offset: number, limit: number): TracePage {
  const words = filter.text.toLowerCase().split(/\s+/).filter(Boolean);
  const found = trace.filter((row) => {
    if (filter.key !== undefined && row.key !== filter.key) return false;
    return words.length === 0 || holdsAll(row.row.toLowerCase(), words);
  });
  const verdicts = { emitted: 0, duplicate: 0, late: 0 };
  for (const row of found) verdicts[row.verdict]++;
  const rows = filter.verdict ? found.filter((row) => row.verdict === filter.verdict) : found;
  return { rows: rows.slice(offset, offset + limit), total: rows.length, verdicts };
}

function holdsAll(text: string, words: readonly string[]): boolean {
  return words.every((word) => text.includes(word));
}
