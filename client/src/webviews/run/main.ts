import { html, render } from 'lit';
import { connect } from '../shared/host';
import type { RunCalls, RunModel } from './model';
import './run-view';

const host = connect<RunModel, RunCalls>((model) => {
  render(html`<run-view class="stack" .host=${host} .run=${model}></run-view>`, document.body);
});
