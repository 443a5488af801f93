import type { PlanNode } from '../spark/plan';

/** A predicted plan, as `explain()` would print it. */
export function explain(root: PlanNode): string {
  const lines = ['== Physical Plan =='];
  const print = (node: PlanNode, branch: string, indent: string): void => {
    lines.push(`${branch}${node.name}${node.args.startsWith('(keys=') ? '' : ' '}${node.args}`.trimEnd());
    for (const [index, child] of node.children.entries()) {
      const last = index === node.children.length - 1;
      print(child, `${indent}${last ? '+- ' : ':- '}`, `${indent}${last ? '   ' : ':  '}`);
    }
  };
  print(root, '', '');
  return `${lines.join('\n')}\n`;
}
