import type { MessageConnection } from 'vscode-jsonrpc';
import type { Viewer } from '../inspect/viewer';
import * as state from '../protocol/state';
import { answer } from './answer';

export function serveState(connection: MessageConnection): void {
  // A worker that only runs jobs never loads the viewer.
  let loading: Promise<Viewer> | undefined;
  const viewer = (): Promise<Viewer> => (loading ??= import('../inspect/viewer').then(({ Viewer }) => new Viewer()));

  answer(connection, state.OverviewRequest, async (params) => (await viewer()).overview(params));
  answer(connection, state.PageRequest, async (params, signal) => (await viewer()).page(params, signal));
  answer(connection, state.CountRequest, async (params, signal) => (await viewer()).count(params, signal));
  answer(connection, state.ListRequest, async (params, signal) => (await viewer()).list(params, signal));
  answer(connection, state.HistoryRequest, async (params, signal) => (await viewer()).history(params, signal));
  answer(connection, state.ChartsRequest, async (params, signal) => (await viewer()).charts(params, signal));
  answer(connection, state.HealthRequest, async (params, signal) => (await viewer()).health(params, signal));
  answer(connection, state.ExportRequest, async (params, signal) => (await viewer()).export(params, signal));
}
