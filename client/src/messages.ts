import { commands, type ExtensionContext, window } from 'vscode';
import { describeError } from '../../server/src/base/errors';
import { Cancelled } from './worker/worker-process';

/**
 * Text for a notification, prompt or quick pick. They read `[label](command:…)` as a link and `$(name)` as an icon,
 * which a space without width prevents.
 */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, '$1\u200b(');
}

export function showError(error: unknown): void {
  if (!(error instanceof Cancelled)) void window.showErrorMessage(plain(describeError(error)));
}

/** Registers commands by name. What one throws is shown as a plain message. */
export function addCommands(context: ExtensionContext, all: Record<string, (...args: never[]) => unknown>): void {
  for (const [name, command] of Object.entries(all)) {
    const run = async (...args: never[]): Promise<void> => {
      try {
        await command(...args);
      } catch (error) {
        showError(error);
      }
    };
    context.subscriptions.push(commands.registerCommand(`streamlens.${name}`, run));
  }
}
