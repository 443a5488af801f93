import { type ExtensionContext, type Uri, window } from 'vscode';
import type { SectionId } from '../../../server/src/protocol/language';
import type { Language } from '../language/client';
import { addCommands } from '../messages';
import { comparePlans } from './compare';
import { clipboardDocument } from './documents';
import { EventLogs } from './event-logs';
import { Graphs } from './graphs';

export function registerPlans(context: ExtensionContext, language: Language): void {
  const graphs = new Graphs(context, language);
  const eventLogs = new EventLogs(context);
  addCommands(context, {
    inspectClipboard: async () => window.showTextDocument(await clipboardDocument()),
    showPlanGraph: (plan?: SectionId | Uri) => graphs.show(plan),
    comparePlans: (file?: Uri, selection?: unknown) => comparePlans(context, language, file, selection),
    openEventLog: (log?: Uri) => eventLogs.open(log),
  });
}
