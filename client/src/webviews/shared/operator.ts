import { html, nothing, type TemplateResult } from 'lit';
import type { OperatorView } from '../../../../server/src/protocol/plans';
import { icon } from './parts';
import './operator.css';

type Path = OperatorView['path'];

export const PATH_ICONS: Readonly<Record<Path, string>> = {
  vectorized: 'zap',
  row: 'list-flat',
  unknown: 'question',
  transition: 'arrow-swap',
};

export function pathLabel({ path, inherited }: OperatorView): string {
  return inherited ? 'row, inherited' : path;
}

/** An operator's verdict in full, for the pane beside a graph or a table. */
export function operatorDetails(operator: OperatorView, actions: TemplateResult): TemplateResult {
  const { title, args, path, basis, reason, fallback, assumption, advice } = operator;
  return html`<section class="operator-details">
    <header>
      <h2>${title}</h2>
      <span class="path-tag ${path}">${icon(PATH_ICONS[path])} ${pathLabel(operator)}</span>
      <span class="muted basis">${basis}</span>
      ${actions}
    </header>
    <p>${fallback ? html`<b>${fallback}.</b> ` : nothing}${reason} <span class="muted">${assumption}</span></p>
    ${advice ? html`<p>${icon('lightbulb')} ${advice}</p>` : nothing}
    ${args ? html`<p class="mono muted">${args}</p>` : nothing}
  </section>`;
}
