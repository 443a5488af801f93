import { flattenPlan } from '../spark/plan';
import type { Draft } from './draft';

const LOGICAL_ONLY =
  /^(?:(?:Unresolved|Logical|Local|HiveTable|DataSourceV2|DataSourceV2Scan|StreamingExecution|StreamingDataSourceV2\w*|OneRow)?Relation(?:V2)?|StreamingRelationV2|Aggregate|Join|SubqueryAlias|View|Deduplicate(?:WithinWatermark)?|Distinct|Repartition\w*|LogicalRDD|ExternalRDD|ResolvedHint|WithCTE|CTE\w+|Unresolved\w+|WriteToMicroBatchDataSource\w*|\w+Command)$/;
/** Names that a logical and a physical operator share. */
const SHARED = /^(?:Project|Filter|Sort|Union|Window|Generate|Expand|Sample|(?:Global|Local)Limit|EventTimeWatermark)$/;
const SUBPLAN = /Subquery|^InMemoryRelation$|RuntimeFilterSource$/;

/** Marks the nodes that are no inputs of their parents. A root that ends up `logical` heads a logical plan. */
export function assignRoles(root: Draft): void {
  const drafts = flattenPlan(root);
  for (const draft of drafts.toReversed()) {
    const overLogical = SHARED.test(draft.name) && draft.children.some((child) => child.role === 'logical');
    if (overLogical || isLogical(draft)) draft.role = 'logical';
    else if (draft.apart || (draft !== root && SUBPLAN.test(draft.name))) draft.role = 'subplan';
  }
  for (const draft of drafts) {
    for (const child of draft.children) {
      if (draft.role === 'logical') child.role = 'logical';
      else if (/Scan$|^CommandResult$/.test(draft.name)) child.role ??= 'subplan';
    }
  }
}

function isLogical({ name, marks, line, start }: Draft): boolean {
  if (marks.includes("'") || marks.includes('~')) return true;
  return name === 'StreamingRelation'
    ? line.text.startsWith(' DataSource(', start + name.length)
    : LOGICAL_ONLY.test(name);
}
