import type { Span } from '../../../../server/src/base/span';
import type { QueryReport, RunReport, TraceRow } from '../../../../server/src/protocol/run';
import type { StateCalls } from '../state/model';

export type RunModel = LiveRun | Report;

export interface LiveRun extends Pick<RunReport, 'file' | 'mode'> {
  readonly outcome: 'running';
  readonly status: string;
  readonly queries: readonly Pick<QueryReport, 'name' | 'batches'>[];
}

export interface Report extends Omit<RunReport, 'queries'> {
  readonly queries: readonly Query[];
}

/** The rows of its trace come from `RunCalls.trace`. */
export interface Query extends Omit<QueryReport, 'trace'> {
  readonly trace: { readonly kept: number; readonly total: number };
}

export interface TraceFilter {
  readonly text: string;
  readonly verdict?: TraceRow['verdict'];
  /** Only the rows with exactly this key. */
  readonly key?: string;
}

export interface TracePage {
  readonly rows: readonly TraceRow[];
  readonly total: number;
  /** Counted before the filter's verdict is applied. */
  readonly verdicts: Readonly<Record<TraceRow['verdict'], number>>;
}

export interface RunCalls extends StateCalls {
  stop(): Promise<void>;
  runAgain(reset: boolean): Promise<void>;
  reveal(span: Span): Promise<void>;
  openCheckpoint(folder: string): Promise<void>;
  /** `query` is a position in the report. */
  trace(query: number, filter: TraceFilter, offset: number, limit: number): Promise<TracePage>;
}
