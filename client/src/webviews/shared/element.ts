import { LitElement } from 'lit';

/** An element that draws into the page itself, where the page's styles reach it. */
export class PageElement extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}
