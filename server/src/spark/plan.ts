import type { Span } from '../base/span';
import type { DataType } from './types';

/** A physical plan, whether it was read from text or predicted from PySpark source. */
export interface Plan {
  readonly root: PlanNode;
  /** What is known about the session. A plan's text shows none of it. */
  readonly session?: { readonly stateStore?: 'hdfs' | 'rocksdb'; readonly realTime?: boolean };
}

export interface PlanNode {
  /** Spark's name for the operator: `Project`, `FileScan`, `PhotonFilter`. */
  readonly name: string;
  /** What `explain()` prints after the name. */
  readonly args: string;
  /** The operator's name in a plan's text, or the call that gives rise to it in a job. */
  readonly span: Span;
  readonly children: readonly PlanNode[];
  /** Every function, operator and UDF that it evaluates. */
  readonly functions: readonly FunctionUse[];
  /** The lower-case format of a scan or a write: `parquet`, `kafka`. */
  readonly format?: string;
  /** The keys of a streaming dedup. */
  readonly keys?: readonly KeyColumn[];
  /** The types of the columns that it produces, as far as they are known. */
  readonly outputTypes?: readonly DataType[];
}

export interface FunctionUse {
  /** In lower case, as SQL or a plan spells it. */
  readonly name: string;
  readonly udf?: 'python' | 'arrow' | 'jvm';
  readonly argumentTypes: readonly DataType[];
  readonly resultType?: DataType;
  readonly span?: Span;
}

export interface KeyColumn {
  readonly name: string;
  readonly type: DataType;
  /** It carries a watermark, so that state can expire by it. */
  readonly eventTime: boolean;
}

/** Every node of the tree, parents first, as `explain()` lists them. */
export function flattenPlan<Node extends { readonly children: readonly Node[] }>(root: Node): Node[] {
  const nodes: Node[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    for (const child of node.children.toReversed()) pending.push(child);
  }
  return nodes;
}
