import type { PlanNode } from '../spark/plan';

export const TARGETS = ['photon', 'bundled'] as const;
export type Target = (typeof TARGETS)[number];

/** `transition` is for conversions, stage markers and wrappers. */
export type ExecutionPath = 'vectorized' | 'row' | 'unknown' | 'transition';

/** How well a verdict is known. */
export type Basis = 'observed' | 'documented' | 'announced' | 'inferred';

export interface Verdict {
  readonly path: ExecutionPath;
  readonly basis: Basis;
  readonly reason: string;
}

export type Verdicts = ReadonlyMap<PlanNode, Verdict>;

export interface ClassifyOptions {
  readonly target: Target;
  /** Count on support that Databricks has announced but not documented. */
  readonly announced: boolean;
}
