import { html, type TemplateResult } from 'lit';
import { countOf } from '../../../../server/src/base/wording';
import type { Damage } from '../../../../server/src/protocol/state';
import { notice } from '../shared/parts';

export function damageNotice(damage: readonly Damage[]): TemplateResult | undefined {
  const [first, ...others] = new Map(damage.map(({ file, message }) => [file, message])).values();
  if (first === undefined) return undefined;
  const more = others.length > 0 ? ` ${countOf(others.length, 'more file')} could not be read either.` : '';
  return notice('error', html`<b>This is incomplete.</b> ${first}${more}`);
}
