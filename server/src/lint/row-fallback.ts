import { nodeTitle, type PlanNode } from '../spark/plan';
import { describeFallback } from '../support/summary';
import type { Verdict, Verdicts } from '../support/verdict';
import type { Finding, Severity } from './finding';

const MAX_RELATED = 20;

/** One finding where each fallback starts. The operators that inherit it get none. */
export function findRowFallbacks(verdicts: Verdicts): Finding[] {
  const findings = new Map<string, Finding>();
  for (const [node, verdict] of verdicts) {
    for (const finding of verdict.inheritors ? reportCause(node, verdict, verdicts) : []) {
      // One call in a job can give rise to several operators.
      const { file, start } = finding.span;
      const place = `${file}:${start.line}:${start.character}`;
      if (!findings.has(place) || verdict.inheritors?.length) findings.set(place, finding);
    }
  }
  return [...findings.values()];
}

function reportCause(node: PlanNode, verdict: Verdict, verdicts: Verdicts): Finding[] {
  const related = verdict.inheritors
    ?.slice(0, MAX_RELATED)
    .map((inheritor) => ({ span: inheritor.span, message: `${nodeTitle(inheritor)} is on rows because of it.` }));
  const culprits = verdict.culprits?.length ? verdict.culprits : [{ name: nodeTitle(node), span: node.span }];
  return culprits.map(({ name, span }) => ({
    code: 'row-fallback',
    severity: severityOf(verdict),
    span: span ?? node.span,
    message: [`${describeFallback(name, verdict, verdicts)}.`, verdict.reason, verdict.advice ?? []].flat().join(' '),
    related,
  }));
}

/** A warning needs both something to do and more than an inference behind it. */
function severityOf({ advice, basis }: Verdict): Severity {
  if (!advice) return 'hint';
  return basis === 'inferred' ? 'information' : 'warning';
}
