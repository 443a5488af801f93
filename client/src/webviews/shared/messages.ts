/** What a page may ask of the extension: functions whose arguments and results are plain JSON. */
export type CallsOf<Calls> = { [Name in keyof Calls]: (...args: never[]) => unknown };

export type ToPage<Model> =
  | { readonly kind: 'model'; readonly model: Model }
  | { readonly kind: 'result'; readonly id: number; readonly result: unknown }
  | { readonly kind: 'error'; readonly id: number; readonly message: string };

export type FromPage =
  | { readonly kind: 'ready' }
  | { readonly kind: 'call'; readonly id: number; readonly name: string; readonly args: readonly unknown[] };
