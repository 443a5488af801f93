import { html, type TemplateResult } from 'lit';
import { cache } from 'lit/directives/cache.js';
import './tabs.css';

export interface Tab {
  readonly id: string;
  readonly label: string;

  readonly content: () => TemplateResult;
}

/** A row of tabs and the chosen one's content. The others keep their state while they are hidden. */
export function tabs(all: readonly Tab[], chosenId: string, choose: (id: string) => void): TemplateResult {
  const chosen = all.find((tab) => tab.id === chosenId) ?? all[0]!;
  const onKey = (event: KeyboardEvent): void => {
    const at = all.indexOf(chosen);
    const target = { ArrowLeft: at + all.length - 1, ArrowRight: at + 1, Home: 0, End: all.length - 1 }[event.key];
    if (target === undefined) return;
    choose(all[target % all.length]!.id);
    (event.currentTarget as HTMLElement).querySelectorAll('button')[target % all.length]?.focus();
  };
  const header = (tab: Tab): TemplateResult =>
    html`<button role="tab" aria-selected=${tab === chosen} tabindex=${tab === chosen ? 0 : -1} @click=${() => choose(tab.id)}>
      ${tab.label} 
    </button>`;
  return html`
    <div class="tabs" role="tablist" @keydown=${onKey}>${all.map(header)}</div>
    <div class="stack" role="tabpanel" aria-label=${chosen.label}>${cache(chosen.content())}</div>`;
}
