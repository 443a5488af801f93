import { env, languages, type TextDocument, Uri, ViewColumn, window, workspace } from 'vscode';
import { UserError } from '../../../server/src/base/errors';
import { PLAN_LANGUAGE } from '../../../server/src/protocol/language';
import { listPlansRequest, type Place, type PlanEntry } from '../../../server/src/protocol/plans';
import type { Language } from '../language/client';
import { rangeOf } from '../range';

export async function clipboardDocument(): Promise<TextDocument> {
  const content = await env.clipboard.readText();
  if (!content.trim()) throw new UserError('The clipboard is empty. Copy what explain() prints, and try again.');
  return workspace.openTextDocument({ language: PLAN_LANGUAGE, content });
}

/** The plans of a document, or the predicted plans of a job. Plain text is taken for a plan, since the user says so. */
export async function plansIn(language: Language, uri: Uri): Promise<PlanEntry[]> {
  const document = await workspace.openTextDocument(uri);
  if (['plaintext', 'log'].includes(document.languageId))
    await languages.setTextDocumentLanguage(document, PLAN_LANGUAGE);
  const plans = await (await language.started()).sendRequest(listPlansRequest, { uri: uri.toString() });
  if (plans.length === 0)
    throw new UserError(`${nameOf(uri.toString())} holds no physical plan and no streaming query.`);
  return plans;
}

/** The plan that the cursor is in or, in a job, the query that it leads up to. */
export async function planAtCursor(language: Language, uri: Uri): Promise<PlanEntry> {
  const plans = await plansIn(language, uri);
  const editor = window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
  const line = editor?.selection.active.line ?? 0;
  const here = plans.filter(({ place }) => place.uri === uri.toString());
  const found =
    editor?.document.languageId === PLAN_LANGUAGE
      ? here.findLast(({ place }) => place.range.start.line <= line)
      : here.find(({ place }) => place.range.end.line >= line);
  return found ?? plans[0]!;
}

export async function revealPlace({ uri, range }: Place, takeFocus: boolean): Promise<void> {
  const showing = window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri);
  const besideView = window.tabGroups.activeTabGroup.viewColumn === ViewColumn.One ? ViewColumn.Beside : ViewColumn.One;
  await window.showTextDocument(Uri.parse(uri), {
    viewColumn: showing?.viewColumn ?? besideView,
    selection: rangeOf(range),
    preserveFocus: !takeFocus,
  });
}

export function nameOf(uri: string): string {
  return Uri.parse(uri).path.split('/').at(-1) ?? uri;
}
