import type {
  Cell,
  Charts,
  CheckpointOverview,
  Damage,
  Health,
  KeyHistory,
  ListParams,
  PageParams,
  RowCount,
  RowQuery,
  RowRef,
  StateRow,
  StoreRef,
} from '../../../../server/src/protocol/state';

export type StoreName = Pick<StoreRef, 'operator' | 'store'>;

/** What the viewer is asked to show. It keeps what is not named. */
export interface StateTarget {
  readonly checkpoint: string;
  readonly tab?: 'state' | 'health';
  readonly store?: StoreName;
  readonly batch?: number;
}

export interface StateModel extends StateTarget {
  /** The checkpoint's path, within the workspace if it is there. */
  readonly shortPath: string;
}

export interface StateCalls {
  overview(checkpoint: string): Promise<CheckpointOverview>;
  page(params: PageParams): Promise<{ rows: StateRow[]; total?: number; damage: readonly Damage[] }>;
  count(query: RowQuery): Promise<RowCount>;
  list(params: ListParams): Promise<{ elements: Cell[]; total: number }>;
  history(row: RowRef): Promise<KeyHistory>;
  charts(store: StoreRef & { readonly batch: number }): Promise<Charts>;
  health(checkpoint: string): Promise<Health>;
  /** Asks the user for a format and a file. */
  export(query: RowQuery): Promise<void>;
}
