import { basename } from 'node:path';
import { commands, type ExtensionContext, Uri } from 'vscode';
import type { RunReport } from '../../../server/src/protocol/run';
import { Panel } from '../panel';
import { StateSession } from '../state/state-session';
import type { LiveRun, RunCalls, RunModel } from '../webviews/run/model';
import { revealSpan } from './problems';
import { searchTrace } from './trace-search';

export type RunControls = Pick<RunCalls, 'stop' | 'runAgain'>;

/** The tab that shows a job's run as it goes, and then its report. The job's next run takes it over. */
export class ReportPanel {
  private readonly panel: Panel<RunModel, RunCalls>;
  private readonly state: StateSession;
  private report: RunReport | undefined;

  constructor(context: ExtensionContext, file: string, controls: RunControls, onClose: () => void) {
    this.state = new StateSession(context);
    const calls: RunCalls = {
      ...this.state.calls,
      ...controls,
      reveal: revealSpan,
      openCheckpoint: async (folder) => commands.executeCommand('streamlens.openCheckpoint', Uri.file(folder)),
      trace: async (query, filter, offset, limit) =>
        searchTrace(this.report?.queries[query]?.trace.rows ?? [], filter, offset, limit),
    };
    this.panel = new Panel(context, { page: 'run', title: `Run: ${basename(file)}`, beside: true, calls });
    this.panel.onDidClose(() => {
      this.state.worker.dispose();
      onClose();
    });
  }

  reveal(): void {
    this.panel.reveal(true);
  }

  showProgress(run: LiveRun): void {
    this.panel.show(run);
  }

  /** The trace can be large, so it stays here and the page asks for parts of it. */
  showReport(report: RunReport): void {
    this.report = report;
    // What it has read may be from before a reset.
    this.state.worker.restart();
    const queries = report.queries.map(({ trace, ...query }) => ({
      ...query,
      trace: { kept: trace.rows.length, total: trace.total },
    }));
    this.panel.show({ ...report, queries });
  }

  dispose(): void {
    this.panel.dispose();
  }
}
