const SVG_NAMESPACE = 'http://www.w3.org/2000/svg';
const PADDING = 16;
const TITLE_HEIGHT = 30;
const PNG_SCALE = 3;
const INHERITED_PROPERTIES = [
  'fill',
  'fill-opacity',
  'stroke',
  'stroke-opacity',
  'stroke-width',
  'stroke-dasharray',
  'stroke-linecap',
  'stroke-linejoin',
  'paint-order',
  'font-family',
  'font-size',
  'font-style',
  'font-weight',
  'text-anchor',
  'dominant-baseline',
];

/** Serializes the drawings inside `body`, positioned as on the page, as one SVG file with inline styles. */
export function serializeSvg(body: HTMLElement, title: string): string {
  const drawings = [...body.querySelectorAll<SVGSVGElement>('svg:not(svg svg, button svg, .katex svg)')];
  const boxes = drawings.map((drawing) => drawing.getBoundingClientRect());
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  const { fontFamily, color, backgroundColor } = getComputedStyle(document.documentElement);
  const contentWidth = Math.ceil(Math.max(...boxes.map((box) => box.right)) - left);
  const lines = wrapText(title, contentWidth, `bold 16px ${fontFamily}`);
  const headerHeight = PADDING + TITLE_HEIGHT + 20 * (lines.length - 1);
  const width = contentWidth + 2 * PADDING;
  const height = Math.ceil(Math.max(...boxes.map((box) => box.bottom)) - top) + headerHeight + PADDING;

  const root = createSvgElement('svg', { width, height, viewBox: `0 0 ${width} ${height}` });
  root.append(createSvgElement('title', {}, title));
  root.append(createSvgElement('rect', { width, height, fill: backgroundColor }));
  const font = { 'font-family': fontFamily, 'font-size': 16, 'font-weight': 'bold', fill: color };
  for (const [i, line] of lines.entries())
    root.append(createSvgElement('text', { x: PADDING, y: PADDING + 14 + 20 * i, ...font }, line));
  drawings.forEach((drawing, i) => {
    const { x, y, width, height } = boxes[i];
    const bounds = { x: x - left + PADDING, y: y - top + headerHeight, width, height, overflow: 'visible' };
    root.append(setAttributes(cloneWithStyles(drawing), bounds));
  });
  return new XMLSerializer().serializeToString(root);
}

export async function rasterizeSvg(svg: string): Promise<Blob> {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/** Deep-clones `source`, with its computed styles as attributes. */
function cloneWithStyles(source: Element, parent?: CSSStyleDeclaration): Element {
  const copy = source.cloneNode() as Element;
  const style = getComputedStyle(source);
  for (const name of ['class', 'style', 'tabindex', ...INHERITED_PROPERTIES]) copy.removeAttribute(name);
  for (const name of INHERITED_PROPERTIES) {
    const value = style.getPropertyValue(name);
    if (value !== parent?.getPropertyValue(name)) copy.setAttribute(name, convertToRgb(value));
  }
  if (style.opacity !== '1') copy.setAttribute('opacity', style.opacity);
  for (const child of source.childNodes) {
    // XML allows no control characters, and a name from a file may hold one.
    if (child instanceof Text) copy.append(child.data.replace(/\p{Cc}/gu, ' '));
    else if (child instanceof Element && !child.matches('.pointer'))
      copy.append(cloneWithStyles(child, style));
  }
  return copy;
}

/** Mixed colours are computed as color(srgb …), which few drawing programs read. */
function convertToRgb(value: string): string {
  const match = /^color\(srgb (\S+) (\S+) ([^\s)]+)(?: \/ (\S+))?\)$/.exec(value);
  if (!match) return value;
  const channels = match.slice(1, 4).map((fraction) => Math.round(255 * Number(fraction)));
  return match[4] ? `rgba(${channels},${match[4]})` : `rgb(${channels})`;
}

function wrapText(text: string, width: number, font: string): string[] {
  const context = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.font = font;
  const lines: string[] = [];
  for (const word of text.split(/\s+/)) {
    const extendedLine = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && context.measureText(extendedLine).width <= width)
      lines[lines.length - 1] = extendedLine;
    else lines.push(word);
  }
  return lines;
}

function createSvgElement(name: string, attributes: Record<string, string | number>, text = ''): Element {
  const node = setAttributes(document.createElementNS(SVG_NAMESPACE, name), attributes);
  return Object.assign(node, { textContent: text });
}

function setAttributes(target: Element, attributes: Record<string, string | number>): Element {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, String(value));
  return target;
}
