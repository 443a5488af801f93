/** A place in a text, as LSP counts it: from zero, in UTF-16 code units. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Span {
  /** The file's name as the caller gave it: a path on the command line, a URI in the editor. */
  readonly file: string;
  readonly start: Position;
  readonly end: Position;
}

export function comparePositions(a: Position, b: Position): number {
  return a.line - b.line || a.character - b.character;
}

export function spanContains(span: Span, position: Position): boolean {
  return comparePositions(span.start, position) <= 0 && comparePositions(position, span.end) <= 0;
}

/** `job.py:12`, as terminals and editors link it. */
export function describeSpan(span: Span): string {
  return `${span.file}:${span.start.line + 1}`;
}
