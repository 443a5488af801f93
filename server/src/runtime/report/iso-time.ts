/** Spark's timestamps reach further than JavaScript's dates. */
const MAX_DATE_MS = 8.64e15;

export function isoTime(ms: number): string {
  return new Date(Math.max(-MAX_DATE_MS, Math.min(ms, MAX_DATE_MS))).toISOString();
}
