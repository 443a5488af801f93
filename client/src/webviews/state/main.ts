import { html, render } from 'lit';
import { connect } from '../shared/host';
import './checkpoint-view';
import type { StateCalls, StateModel } from './model';

const host = connect<StateModel, StateCalls>((model) => {
  render(html`<checkpoint-view class="stack" .host=${host} .model=${model}></checkpoint-view>`, document.body);
});
