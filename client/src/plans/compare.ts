import { type ExtensionContext, type QuickPickItem, Uri, window, workspace } from 'vscode';
import { PLAN_LANGUAGE, type SectionId } from '../../../server/src/protocol/language';
import { comparePlansRequest, type PlanEntry } from '../../../server/src/protocol/plans';
import type { Language } from '../language/client';
import { plain } from '../messages';
import { Panel } from '../panel';
import type { CompareCalls, CompareModel } from '../webviews/compare/model';
import { clipboardDocument, nameOf, planAtCursor, plansIn, revealPlace } from './documents';

const MAX_LISTED_FILES = 500;

/** Compares two files that are selected in the explorer, or else the plan at hand with one that the user picks. */
export async function comparePlans(
  context: ExtensionContext,
  language: Language,
  file?: Uri,
  selection?: unknown,
): Promise<void> {
  const [first, second] =
    Array.isArray(selection) && selection.length === 2 ? (selection as Uri[]) : [file ?? activePlanFile()];
  const before = first ? await planAtCursor(language, first) : await pickPlan(language, 'The plan before the change');
  if (!before) return;
  const after = second
    ? await planAtCursor(language, second)
    : await pickPlan(language, `Compare ${labelOf(before)} with`, before.id);
  if (!after) return;

  let ids = { before: before.id, after: after.id };
  const load = async (): Promise<CompareModel> => {
    const comparison = await (await language.started()).sendRequest(comparePlansRequest, ids);
    return { ...comparison, names: { before: labelOf(comparison.before), after: labelOf(comparison.after) } };
  };
  const model = await load();
  const panel: Panel<CompareModel, CompareCalls> = new Panel(context, {
    page: 'compare',
    title: `${nameOf(before.id.uri)} ↔ ${nameOf(after.id.uri)}`,
    calls: {
      reveal: (place) => revealPlace(place, true),
      swap: async () => {
        ids = { before: ids.after, after: ids.before };
        panel.show(await load());
      },
    },
  });
  panel.show(model);
}

function activePlanFile(): Uri | undefined {
  const document = window.activeTextEditor?.document;
  return document && [PLAN_LANGUAGE, 'python'].includes(document.languageId) ? document.uri : undefined;
}

function labelOf({ id, place }: PlanEntry): string {
  return id.index === 0 ? nameOf(id.uri) : `${nameOf(id.uri)}:${place.range.start.line + 1}`;
}

async function pickPlan(language: Language, title: string, except?: SectionId): Promise<PlanEntry | undefined> {
  const others = async (uri: Uri): Promise<PlanEntry[]> =>
    (await plansIn(language, uri)).filter(({ id }) => id.uri !== except?.uri || id.index !== except.index);
  const hasOthers = except && (await others(Uri.parse(except.uri))).length > 0;
  const files = (await candidateFiles()).filter((uri) => hasOthers || uri.toString() !== except?.uri);
  const sources: (QuickPickItem & { locate(): Promise<Uri | undefined> })[] = [
    ...files.map((uri) => ({
      label: plain(nameOf(uri.toString())),
      description: uri.scheme === 'file' ? plain(workspace.asRelativePath(uri)) : undefined,
      locate: async () => uri,
    })),
    { label: 'The plan on the clipboard', locate: openClipboard },
    { label: 'Another file…', locate: async () => (await window.showOpenDialog({ title }))?.[0] },
  ];
  const uri = await (await window.showQuickPick(sources, { title, matchOnDescription: true }))?.locate();
  const plans = uri ? await others(uri) : [];
  if (plans.length < 2) return plans[0];
  const items = plans.map((plan) => ({
    label: plain(plan.title),
    description: `line ${plan.place.range.start.line + 1}`,
    detail: plain(plan.summary),
    plan,
  }));
  return (await window.showQuickPick(items, { title }))?.plan;
}

/** An untitled document that no tab shows may be closed at any time. */
async function openClipboard(): Promise<Uri> {
  return (await window.showTextDocument(await clipboardDocument())).document.uri;
}

async function candidateFiles(): Promise<Uri[]> {
  const open = workspace.textDocuments.filter(({ languageId }) => languageId === PLAN_LANGUAGE).map(({ uri }) => uri);
  const onDisk = await workspace.findFiles('**/*.plan', undefined, MAX_LISTED_FILES);
  onDisk.sort((a, b) => a.path.localeCompare(b.path));
  return [...new Map([...open, ...onDisk].map((uri) => [uri.toString(), uri])).values()];
}
