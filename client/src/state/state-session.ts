import { type CancellationToken, CancellationTokenSource, type ExtensionContext } from 'vscode';
import { unpackElements } from '../../../server/src/protocol/elements';
import {
  chartsRequest,
  countRequest,
  healthRequest,
  historyRequest,
  listRequest,
  overviewRequest,
  pageRequest,
} from '../../../server/src/protocol/state';
import { showError } from '../messages';
import type { StateCalls } from '../webviews/state/model';
import { newWorker } from '../worker/new-worker';
import type { WorkerProcess } from '../worker/worker-process';
import { exportRows } from './export-rows';

/** Answers one page's questions about state, from a process of its own whose memory goes when the page does. */
export class StateSession {
  readonly worker: WorkerProcess;
  private readonly newest = new Map<string, { readonly subject: string; readonly source: CancellationTokenSource }>();

  readonly calls: StateCalls = {
    overview: (checkpoint) => this.worker.request(overviewRequest, { checkpoint }),
    page: async ({ offset, limit, ...query }) => {
      const page = await this.worker.request(pageRequest, { ...query, offset, limit }, this.supersede('rows', query));
      return { ...page, rows: await unpackElements(page.rows) };
    },
    count: (query) => this.worker.request(countRequest, query, this.supersede('rows', query)),
    list: async (params) => {
      const { elements, total } = await this.worker.request(listRequest, params);
      return { elements: await unpackElements(elements), total };
    },
    history: (row) => this.worker.request(historyRequest, row, this.supersede('history', row)),
    charts: (store) => this.worker.request(chartsRequest, store, this.supersede('charts', store)),
    health: (checkpoint) => this.worker.request(healthRequest, { checkpoint }),
    export: (query) => exportRows(this.context, query).catch(showError),
  };

  constructor(private readonly context: ExtensionContext) {
    this.worker = newWorker(context);
  }

  /** A question about a new subject cancels those of its kind about the last one, which nobody is looking at now. */
  private supersede(kind: string, about: object): CancellationToken {
    const subject = JSON.stringify(about);
    let newest = this.newest.get(kind);
    if (newest?.subject !== subject) {
      newest?.source.cancel();
      newest = { subject, source: new CancellationTokenSource() };
      this.newest.set(kind, newest);
    }
    return newest.source.token;
  }
}
