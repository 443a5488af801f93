import type { Operator } from '../../planner/operator';
import { classify } from '../../support/classify';
import type { Verdict } from '../../support/verdict';

export type Path = 'vectorized' | 'row';

/** An operator of the plan that really runs. */
export interface PlannedOperator extends Operator {
  readonly children: readonly PlannedOperator[];
  /** The form of its output. For a conversion, that is the path which it converts to. */
  readonly path: Path;
  readonly verdict: Verdict;
}

const CONVERSIONS = {
  row: { name: 'ColumnarToRow', reason: 'The operator above takes rows, one at a time.' },
  vectorized: { name: 'RowToColumnar', reason: 'The operator above takes column batches.' },
} as const;

const ROW_PATH: Verdict = { path: 'row', basis: 'documented', reason: 'Vectorization is turned off for this run.' };

/** Gives each operator the path that the classifier marks it with, and converts wherever the path changes. */
export function withConversions(root: Operator, rowPath: boolean): PlannedOperator {
  const verdicts = classify({ root }, { target: 'bundled', announced: true });
  const visit = (operator: Operator): PlannedOperator => {
    const children = operator.children.map(visit);
    // Spark's own conversions, which a predicted plan shows, are not this runtime's.
    if (Object.values(CONVERSIONS).some(({ name }) => name === operator.name)) return children[0]!;
    const verdict = rowPath ? ROW_PATH : verdicts.get(operator)!;
    const inherited = verdict.path === 'transition' ? children[0]?.path : undefined;
    const path = inherited ?? (verdict.path === 'row' ? 'row' : 'vectorized');
    return { ...operator, path, verdict, children: children.map((child) => convert(child, path)) };
  };
  return visit(root);
}

function convert(child: PlannedOperator, path: Path): PlannedOperator {
  if (child.path === path) return child;
  const { name, reason } = CONVERSIONS[path];
  const { span, output, outputTypes, relation } = child;
  return {
    name,
    args: '',
    span,
    children: [child],
    functions: [],
    output,
    outputTypes,
    step: { kind: 'pass' },
    relation,
    merged: [],
    path,
    verdict: { path: 'transition', basis: 'documented', reason },
  };
}
