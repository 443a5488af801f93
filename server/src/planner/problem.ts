import type { Span } from '../base/span';

/** Why a query can't be run as it is. Analysis goes on past it. */
export type Problem = { readonly message: string; readonly span: Span } & Cause;

type Cause =
  /** The schema is known, and has no such column. */
  | { readonly kind: 'unknown-column'; readonly name: string; readonly columns: readonly string[] }
  /** Every Spark refuses it on a stream, whatever its settings. */
  | { readonly kind: 'not-for-streams' }
  /** Spark would refuse it. */
  | { readonly kind: 'invalid' }
  /** It can't be told without running Python. `parameters` are the `--set` names that would settle it. */
  | { readonly kind: 'unresolved'; readonly parameters?: readonly string[] }
  /** Spark runs it, and the bundled runtime doesn't. */
  | { readonly kind: 'unsupported' };
