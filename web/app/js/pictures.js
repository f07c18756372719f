// Pictures in and out: photographs as arrays, arrays on a canvas, and drawings as SVG files.

const MOST_PIXELS = 2 ** 26;
const COLOURS = ['fill', 'stroke'];
const STYLES = [
  'stroke-width', 'stroke-dasharray', 'stroke-linecap', 'stroke-linejoin', 'paint-order', 'opacity',
  'font-family', 'font-size', 'font-weight', 'text-anchor',
];

/**
 * @param {number} width
 * @param {number} height
 */
function canvasOf(width, height) {
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error(`there is no memory left for ${width} × ${height} pixels`);
  return context;
}

/**
 * The numbers in a PNG, JPEG, GIF or WebP file, or nothing for any other.
 * @param {Blob} file
 * @param {AbortSignal | undefined} signal
 */
async function decodeExactly(file, signal) {
  const worker = new Worker(new URL('pictures/worker.js', document.baseURI), { type: 'module' });
  try {
    return await new Promise((resolve, reject) => {
      worker.onmessage = ({ data: { picture, failure } }) => (failure ? reject(new Error(failure)) : resolve(picture));
      worker.onerror = () => reject(new Error("the picture's decoder did not load"));
      signal?.addEventListener('abort', () => reject(signal.reason));
      worker.postMessage(file);
    });
  } finally {
    worker.terminate();
  }
}

/**
 * Nothing if the file is no picture.
 * @param {Blob} file
 * @param {AbortSignal | undefined} signal
 */
export async function decodePicture(file, signal) {
  return (await decodeExactly(file, signal)) ?? decodeAsShown(file);
}

/**
 * The colours that the browser shows for any other kind, with alpha only if some pixel has any.
 * @param {Blob} file
 */
async function decodeAsShown(file) {
  // An image element learns its size from the header, before any pixel is decoded.
  const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  try {
    const isPicture = await new Promise((settle) => {
      Object.assign(image, { onload: () => settle(true), onerror: () => settle(false) });
    });
    if (!isPicture) return undefined;
    const { naturalWidth: width, naturalHeight: height } = image;
    if (width * height > MOST_PIXELS) throw new Error(`the picture has ${width} × ${height} pixels; the limit is ${MOST_PIXELS}`);
    const context = canvasOf(width, height);
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    let opaque = true;
    for (let at = 3; opaque && at < data.length; at += 4) opaque = data[at] === 255;
    for (let from = 0, to = 0; opaque && from < data.length; from++) if (from % 4 !== 3) data[to++] = data[from];
    const channels = opaque ? 3 : 4;
    return { shape: [height, width, channels], dtype: 'u8', asShown: true, values: new Uint8Array(data.buffer, 0, height * width * channels) };
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Uint8Array} rgba
 * @param {number} width
 */
export function paint(canvas, rgba, width) {
  const pixels = new ImageData(new Uint8ClampedArray(rgba), width);
  // Only a picture that is enlarged should show its pixels.
  canvas.style.imageRendering = pixels.height < canvas.clientHeight / 2 ? 'pixelated' : 'auto';
  Object.assign(canvas, { width, height: pixels.height }).getContext('2d')?.putImageData(pixels, 0, 0);
}

function drawings() {
  return [...document.querySelectorAll('.drawing > svg')].filter((svg) => svg.childElementCount > 0);
}

export function drawingNames() {
  return drawings().map((svg) => svg.closest('article, section')?.querySelector('h2, h3')?.childNodes ?? [])
    .map((heading) => [...heading].find((node) => node.nodeType !== Node.COMMENT_NODE && node.textContent)?.textContent ?? 'Offsets over time');
}

/**
 * A drawing that stands alone: every style is written out, and every colour as sRGB, which editors can read.
 * @param {number} place among `drawingNames`
 */
export function drawingAsSvg(place) {
  const [MARGIN, original, pixel] = [12, drawings()[place], canvasOf(1, 1)];
  /** @param {string} colour */
  const plain = (colour) => {
    if (colour === 'none') return colour;
    pixel.clearRect(0, 0, 1, 1);
    Object.assign(pixel, { fillStyle: colour }).fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
    return alpha === 0 ? 'none' : `rgb(${red},${green},${blue})`;
  };
  const copy = /** @type {Element} */ (original.cloneNode(true));
  const shapes = copy.querySelectorAll('*');
  original.querySelectorAll('*').forEach((shape, number) => {
    const style = getComputedStyle(shape);
    for (const name of ['class', 'style', 'data-at']) shapes[number].removeAttribute(name);
    if (shape.tagName === 'g') return;
    for (const name of COLOURS) shapes[number].setAttribute(name, plain(style.getPropertyValue(name)));
    for (const name of STYLES) shapes[number].setAttribute(name, style.getPropertyValue(name));
  });
  const { clientWidth, clientHeight } = original.parentElement ?? original;
  const [width, height] = [clientWidth + 2 * MARGIN, clientHeight + 2 * MARGIN];
  const paper = plain(getComputedStyle(document.body).backgroundColor);
  copy.insertAdjacentHTML('afterbegin', `<rect x="${-MARGIN}" y="${-MARGIN}" width="${width}" height="${height}" fill="${paper}"/>`);
  for (const [name, value] of Object.entries({ width, height, viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}` })) {
    copy.setAttribute(name, String(value));
  }
  copy.setAttributeNS('http://www.w3.org/XML/1998/namespace', 'xml:space', 'preserve');
  return new XMLSerializer().serializeToString(copy);
}
