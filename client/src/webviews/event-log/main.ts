import { html, render, type TemplateResult } from 'lit';
import { connect } from '../shared/host';
import { loading, placeholder } from '../shared/parts';
import './listing-view';
import type { EventLogCalls, EventLogModel } from './model';

const host = connect<EventLogModel, EventLogCalls>((model) => render(page(model), document.body));

function page(model: EventLogModel): TemplateResult {
  if (model.state === 'reading') return loading(`Reading ${model.name}: ${Math.floor(model.share * 100)}%`);
  if (model.state === 'failed') return placeholder('error', `${model.name} could not be read`, model.message);
  return html`<listing-view .name=${model.name} .listing=${model.listing} .host=${host}></listing-view>`;
}
