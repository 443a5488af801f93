import { findNodeAtLocation, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { UsageError } from '../base/errors';
import { cellAt, joinCells } from './cells';

export interface NotebookFile {
  /** Its code, as one Python text. */
  readonly text: string;
  /** The line of the file that holds a line of that text. Both count from zero. */
  fileLine(line: number): number;
}

/** Reads a Jupyter notebook, keeping track of where each line of code is in its JSON. */
export function readNotebook(file: string, json: string): NotebookFile {
  const lineAt = (offset: number): number => json.slice(0, offset).split('\n').length - 1;
  const errors: ParseError[] = [];
  const root = parseTree(json, errors);
  if (errors[0]) throw new UsageError(`${file}:${lineAt(errors[0].offset) + 1}: This notebook isn't valid JSON.`);
  const cells = root && findNodeAtLocation(root, ['cells'])?.children;
  if (!cells) throw new UsageError(`${file}: This is no Jupyter notebook: it has no list of cells.`);

  const sources = cells
    .filter((cell) => findNodeAtLocation(cell, ['cell_type'])?.value === 'code')
    .map((cell): Node[] => {
      const source = findNodeAtLocation(cell, ['source']);
      return (source?.children ?? (source ? [source] : [])).filter(({ type }) => type === 'string');
    });
  const joined = joinCells(sources, (parts) => parts.map(({ value }) => value as string).join(''));
  return {
    text: joined.text,
    fileLine(line) {
      const found = cellAt(joined, line);
      const part = found && (found.cell[line - found.firstLine] ?? found.cell.at(-1));
      return part ? lineAt(part.offset) : 0;
    },
  };
}
