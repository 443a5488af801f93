import type { Span } from '../base/span';

/** The data of a failed request. The error's own message is fit to show as it is. */
export interface Failure {
  /** The place in the job that caused it. */
  readonly span?: Span;
}
