import katex from 'katex';
import 'katex/dist/katex.min.css';

export function typesetFormula(tex: string, element: HTMLElement): void {
  katex.render(`\\displaystyle ${tex}`, element, {
    // \idea{rotation}{…} colours a term through the CSS class idea-rotation.
    macros: { '\\idea': '\\htmlClass{idea-#1}{#2}' },
    trust: ({ command }) => command === '\\htmlClass',
    strict: (code) => (code === 'htmlExtension' ? 'ignore' : 'error'),
  });
}
