/** A notebook's Python cells as one text, so that names carry from cell to cell. */
export interface JoinedCells<Cell> {
  readonly text: string;
  readonly cells: readonly { readonly cell: Cell; readonly firstLine: number }[];
}

/** A magic that makes a whole cell something other than Python. */
const OTHER_LANGUAGE = /^\s*%(%(?!time|capture|python|pyspark)|(sql|md|sh|scala|r|fs)\b)/;

export function joinCells<Cell>(cells: readonly Cell[], textOf: (cell: Cell) => string): JoinedCells<Cell> {
  let nextLine = 0;
  const python = cells.filter((cell) => !OTHER_LANGUAGE.test(textOf(cell)));
  return {
    text: python.map(textOf).join('\n'),
    cells: python.map((cell) => {
      const firstLine = nextLine;
      nextLine += textOf(cell).split('\n').length;
      return { cell, firstLine };
    }),
  };
}

/** The cell that holds a line of the joined text. */
export function cellAt<Cell>(
  { cells }: JoinedCells<Cell>,
  line: number,
): { cell: Cell; firstLine: number } | undefined {
  return cells.findLast(({ firstLine }) => firstLine <= line);
}
