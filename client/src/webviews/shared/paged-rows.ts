const PAGE_ROWS = 200;
const PAGES_KEPT = 50;

/** Rows by position, as an array has them. A row that is not here yet is `undefined`. */
export interface Rows<Row> {
  readonly length: number;
  at(index: number): Row | undefined;
}

export interface RowPage<Row> {
  readonly rows: readonly Row[];
  /** Of the whole table, if that is known yet. */
  readonly total?: number;
}

/** A table of any length, of which only the pages near the rows that are looked at are fetched and kept. */
export class PagedRows<Row> implements Rows<Row> {
  total: number | undefined;
  error: Error | undefined;
  /** Settles once the first page is here, or has failed. */
  readonly opened: Promise<void>;
  private readonly pages = new Map<number, readonly Row[]>();
  private furthest = 0;
  private fetching = false;
  private frozen = false;

  constructor(
    private readonly fetch: (offset: number, limit: number) => Promise<RowPage<Row>>,
    private readonly onChange: () => void,
  ) {
    this.opened = this.load(0);
  }

  /** Until the total is known, one row more than was fetched, so that scrolling to the end fetches on. */
  get length(): number {
    return this.total ?? this.furthest + 1;
  }

  get isOpen(): boolean {
    return this.pages.size > 0;
  }

  at(index: number): Row | undefined {
    const number = Math.floor(index / PAGE_ROWS);
    const page = this.pages.get(number);
    // One fetch at a time: dragging the scroll bar then skips the pages that it flew past.
    if (!page && !this.fetching && !this.frozen && !this.error && index < this.length) void this.load(number);
    return page?.[index % PAGE_ROWS];
  }

  /** Keeps the rows that are here, and fetches no more. */
  freeze(): void {
    this.frozen = true;
  }

  private async load(number: number): Promise<void> {
    this.fetching = true;
    try {
      const { rows, total } = await this.fetch(number * PAGE_ROWS, PAGE_ROWS);
      if (this.pages.size >= PAGES_KEPT) this.pages.delete(this.pages.keys().next().value!);
      this.pages.set(number, rows);
      this.furthest = Math.max(this.furthest, number * PAGE_ROWS + rows.length);
      this.total = total ?? this.total;
    } catch (error) {
      this.error = error as Error;
    }
    this.fetching = false;
    this.onChange();
  }
}
