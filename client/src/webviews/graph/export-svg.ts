import { html, render } from 'lit';
import { drawEdges, drawNodes } from './drawing';
import type { Layout } from './layout';

/** The whole graph as a file that stands alone, in the colours of the current theme. */
export function exportSvg({ placed, bounds }: Layout, title: string): string {
  const { left, top } = bounds;
  const [width, height] = [bounds.right - left, bounds.bottom - top];
  const theme = getComputedStyle(document.body);
  const holder = document.createElement('div');
  render(
    html`<svg viewBox="${left} ${top} ${width} ${height}" width=${width} height=${height} font-family=${theme.fontFamily} aria-label=${title}>
      <rect x=${left} y=${top} width=${width} height=${height} fill="var(--vscode-editor-background)" />${drawEdges(placed)}${drawNodes(placed)}
    </svg>`,
    holder,
  );
  for (const attribute of ['fill', 'stroke']) {
    for (const element of holder.querySelectorAll(`[${attribute}^="var("]`)) {
      element.setAttribute(
        attribute,
        theme.getPropertyValue(element.getAttribute(attribute)!.slice('var('.length, -1)),
      );
    }
  }
  // The comments are lit's markers, and XML allows no control characters.
  return new XMLSerializer()
    .serializeToString(holder.firstElementChild!)
    .replace(/<!--.*?-->|[^\P{Cc}\n\t]|\p{Cs}/gu, '');
}
