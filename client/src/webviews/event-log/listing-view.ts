import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { countOf } from '../../../../server/src/base/wording';
import type { EventLogListing, ListedExecution } from '../../../../server/src/protocol/plans';
import { PageElement } from '../shared/element';
import { formatDuration, formatTime } from '../shared/format';
import { type Column, grid } from '../shared/grid';
import type { Host } from '../shared/host';
import { button, icon, notice, placeholder } from '../shared/parts';
import type { EventLogCalls } from './model';
import './event-log.css';

/** A log's queries and batches, each leading to its plan. */
@customElement('listing-view')
export class ListingView extends PageElement {
  @property() accessor name = '';
  @property({ attribute: false }) accessor listing!: EventLogListing;
  @property({ attribute: false }) accessor host!: Host<EventLogCalls>;
  @state() private accessor search = '';
  @state() private accessor onlyNewPlans = false;
  @state() private accessor slowestFirst = false;
  @state() private accessor failure = '';
  private rows: readonly ListedExecution[] = [];

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.size === 1 && changed.has('failure')) return;
    const { executions, queries, plans } = this.listing;
    const words = this.search.trim().toLowerCase();
    const matches = (text: string): boolean => text.toLowerCase().includes(words);
    const [byQuery, byPlan] = [queries.map(matches), plans.map(({ summary }) => matches(summary))];
    const seen = new Set<string>();
    const isNew = ({ query, plan }: ListedExecution): boolean => seen.size < seen.add(`${query} ${plan}`).size;
    const rows = executions.filter(
      (row) => (byQuery[row.query] || byPlan[row.plan]) && (!this.onlyNewPlans || isNew(row)),
    );
    this.rows = this.slowestFirst ? rows.sort((a, b) => (b.durationMs ?? 0) - (a.durationMs ?? 0)) : rows;
  }

  protected override render(): TemplateResult {
    const { application, queries, executions, damage } = this.listing;
    return html`<header class="toolbar">
        <h1>${application ?? this.name}</h1>
        <span class="muted grow">${countOf(queries.length, 'query', 'queries')}, ${countOf(executions.length, 'execution')}</span>
        <label title="Only the first execution of each of a query's plans">
          <input type="checkbox" @change=${() => (this.onlyNewPlans = !this.onlyNewPlans)}> Only where the plan changes
        </label>
        <input type="search" aria-label="Filter by query or plan" placeholder="Filter by query or plan"
          @input=${(event: Event) => (this.search = (event.target as HTMLInputElement).value)}>
      </header>
      ${damage.map((message) => notice('warning', message))}${this.failure ? notice('error', this.failure) : nothing}
      ${this.table()}`;
  }

  private table(): TemplateResult {
    if (this.listing.executions.length === 0) {
      return placeholder(
        'info',
        'This log has no SQL executions',
        'The application ran no DataFrame, SQL or streaming query while it was written.',
      );
    }
    if (this.rows.length === 0) return placeholder('search', 'Nothing matches the filter');
    return grid({
      label: 'Queries and batches',
      columns: this.columns(),
      rows: this.rows,
      details: (row) => this.details(row),
    });
  }

  private columns(): Column<ListedExecution>[] {
    const { queries, plans } = this.listing;
    const open = (row: ListedExecution) => (event: Event) => {
      event.stopPropagation();
      this.openPlan(row);
    };
    return [
      {
        name: 'plan',
        text: () => '',
        icon: (row) => html`<button class="link" tabindex="-1" @click=${open(row)}>Open</button>`,
      },
      { name: 'query', text: ({ query }) => queries[query] ?? '' },
      { name: 'batch', numeric: true, text: ({ batch }) => String(batch ?? '') },
      {
        name: 'execution',
        numeric: true,
        text: ({ id, parentId }) => (parentId === undefined ? `${id}` : `${id} in ${parentId}`),
      },
      {
        name: 'started',
        caption: 'UTC',
        text: ({ startedAt }) => (startedAt ? formatTime(startedAt).slice(0, 19) : ''),
      },
      {
        name: 'took',
        numeric: true,
        text: ({ durationMs }) => (durationMs === undefined ? 'unfinished' : formatDuration(durationMs)),
        sorted: this.slowestFirst ? 'descending' : undefined,
        onSort: () => (this.slowestFirst = !this.slowestFirst),
      },
      {
        name: 'paths',
        text: ({ plan, error }) => `${error ? 'Failed. ' : ''}${plans[plan]?.summary}`,
        icon: ({ plan, error }) => icon(error ? 'error' : plans[plan]?.warnings.length ? 'warning' : 'blank'),
      },
    ];
  }

  private details(row: ListedExecution): TemplateResult {
    const { summary, warnings = [] } = this.listing.plans[row.plan] ?? {};
    return html`<div class="execution">
      <h2>${this.titleOf(row)}</h2>
      <p>${summary}</p>
      ${row.error ? notice('error', row.error) : nothing}${warnings.map((warning) => notice('warning', warning))}
      ${button('Open Plan', () => this.openPlan(row))}
    </div>`;
  }

  private titleOf({ id, parentId, query, batch }: ListedExecution): string {
    const name = this.listing.queries[query]?.slice(0, 40);
    if (batch === undefined) return `${name}, execution ${id}`;
    return parentId === undefined ? `${name}, batch ${batch}` : `${name}, batch ${batch}, execution ${id}`;
  }

  private openPlan(row: ListedExecution): void {
    this.failure = '';
    this.host.openPlan(row.place, this.titleOf(row)).catch((error: Error) => (this.failure = error.message));
  }
}
