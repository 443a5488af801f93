import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { RowQuery, StateColumn, StateRow } from '../../../../server/src/protocol/state';
import { PageElement } from '../shared/element';
import { fold } from '../shared/fold';
import { cellTree, mayDiffer } from './cells';
import type { DrawCells } from './key-history';
import './key-history';
import './list-elements';
import type { StateCalls } from './model';

/** Everything about one row of state: its values in full, what they were before, and its key's history. */
@customElement('row-details')
export class RowDetails extends PageElement {
  @property({ attribute: false }) accessor host!: StateCalls;
  @property({ attribute: false }) accessor columns!: readonly StateColumn[];
  @property({ attribute: false }) accessor query!: RowQuery;
  @property({ attribute: false }) accessor row!: StateRow;

  protected override render(): TemplateResult {
    const { checkpoint, operator, store, batch, since = batch } = this.query;
    const { id, cells, before, change } = this.row;
    const ref = { checkpoint, operator, store, row: id };
    const values: DrawCells = (shown, atBatch, keep) => {
      const list = (): TemplateResult =>
        html`${keyed(`${atBatch} ${id}`, html`<list-elements .host=${this.host} .list=${{ ...ref, batch: atBatch }}></list-elements>`)}`;
      return html`${this.columns.map((column, at) => (keep(column, at) ? cellTree(column.id, shown[at] ?? null, list) : nothing))}`;
    };
    const history = (): TemplateResult =>
      html`${keyed(id, html`<key-history .host=${this.host} .row=${ref} .values=${values}></key-history>`)}`;
    return html`
      ${values(cells, change === 'removed' ? since : batch, () => true)}
      ${before ? html`<h2>As it was after batch ${since}</h2>${values(before, since, (_, at) => mayDiffer(cells, before, at))}` : nothing}
      <div class="history">${fold(html`<b>History of this key</b>`, history)}</div>`;
  }
}
