import { Range } from 'vscode';
import type { Span } from '../../server/src/base/span';

export function rangeOf({ start, end }: Pick<Span, 'start' | 'end'>): Range {
  return new Range(start.line, start.character, end.line, end.character);
}
