import { Task } from '@lit/task';
import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Cell, KeyHistory, RowRef, StateColumn } from '../../../../server/src/protocol/state';
import { PageElement } from '../shared/element';
import { awaited, icon } from '../shared/parts';
import { CHANGE_ICONS, mayDiffer } from './cells';
import { damageNotice } from './damage';
import type { StateCalls } from './model';

const VERBS = { present: 'Already there at', added: 'Added in', changed: 'Changed in', removed: 'Removed in' };

type KeyEvent = KeyHistory['events'][number];

/** Draws some of a row's cells, as they were after a batch. */
export type DrawCells = (
  cells: readonly Cell[],
  batch: number,
  keep: (column: StateColumn, at: number) => boolean,
) => TemplateResult;

@customElement('key-history')
export class KeyHistoryView extends PageElement {
  @property({ attribute: false }) accessor host!: StateCalls;
  @property({ attribute: false }) accessor row!: RowRef;
  @property({ attribute: false }) accessor values!: DrawCells;

  private readonly events = new Task(this, { args: () => [], task: () => this.host.history(this.row) });

  protected override render(): TemplateResult {
    const show = ({ events, damage }: KeyHistory): TemplateResult =>
      html`${damageNotice(damage)}<ol>${events.map((event, at) => this.event(event, events[at - 1]))}</ol>`;
    return awaited(this.events, 'Reading every batch', show);
  }

  private event({ batch, change, cells }: KeyEvent, previous: KeyEvent | undefined): TemplateResult {
    const isNews = (column: StateColumn, at: number): boolean =>
      change === 'changed' && previous ? mayDiffer(cells, previous.cells, at) : column.group === 'value';
    return html`<li>
      <p>${icon(CHANGE_ICONS[change])} ${VERBS[change]} batch ${batch}</p>
      ${change === 'removed' ? nothing : this.values(cells, batch, isNews)}
    </li>`;
  }
}
