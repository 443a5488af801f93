import type { CallsOf, FromPage, ToPage } from './messages';

/** The extension's functions as the page sees them: each answers later, or fails with a message fit to show. */
export type Host<Calls extends CallsOf<Calls>> = {
  readonly [Name in keyof Calls]: (...args: Parameters<Calls[Name]>) => Promise<Awaited<ReturnType<Calls[Name]>>>;
};

/** Joins the page to its `Panel`, once. `onModel` gets each model that the panel shows. */
export function connect<Model, Calls extends CallsOf<Calls>>(onModel: (model: Model) => void): Host<Calls> {
  const editor = acquireVsCodeApi();
  const post = (message: FromPage): void => editor.postMessage(message);
  const pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let lastId = 0;

  window.addEventListener('message', ({ data }: MessageEvent<ToPage<Model>>) => {
    if (data.kind === 'model') return onModel(data.model);
    if (data.kind === 'result') pending.get(data.id)?.resolve(data.result);
    else pending.get(data.id)?.reject(new Error(data.message));
    pending.delete(data.id);
  });
  post({ kind: 'ready' });

  const call = (name: string, args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      pending.set(++lastId, { resolve, reject });
      post({ kind: 'call', id: lastId, name, args });
    });
  // lit probes each value that it is given for private marks, which are no calls.
  const get = (_: unknown, name: string): unknown =>
    name.startsWith('_') ? undefined : (...args: unknown[]) => call(name, args);
  return new Proxy({}, { get }) as Host<Calls>;
}
