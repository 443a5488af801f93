import { html, render } from 'lit';
import { connect } from '../shared/host';
import './graph-view';
import type { GraphCalls, GraphModel } from './model';

const host = connect<GraphModel, GraphCalls>((graph) =>
  render(html`<graph-view .graph=${graph} .host=${host}></graph-view>`, document.body),
);
