const HEADING = /(?:==|\\u003[dD]) ?(?:Physical|(?:Parsed|Analyzed|Optimized) Logical) Plan ?(?:==|\\u003[dD])/i;
const BRANCH =
  /\+- +(?:[*^](?:\(\d+\))? )?(?:[A-Z][a-z]+[A-Z]|Project|Filter|Exchange|Scan|Sort|Range)|Exec <\w+> \w+ run on GPU/;

/** A quick test of whether a text of unknown kind is worth reading as a plan. */
export function looksLikePlan(text: string): boolean {
  return HEADING.test(text) || BRANCH.test(text);
}
