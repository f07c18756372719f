// Focus, scrolling and zoom.

/** The chosen panels are enlarged until they are laid out for this many pixels, if the height allows. */
const NARROWEST_STAGE = 720;

/** @type {WeakRef<Element> | undefined} */
let pressed;
addEventListener('pointerdown', ({ target }) => {
  const button = target instanceof Element && target.closest('button');
  pressed = button ? new WeakRef(button) : undefined;
}, { capture: true });
addEventListener('keydown', ({ key }) => {
  if (key === 'Tab') pressed = undefined;
}, { capture: true });

/**
 * Whether a button has the focus only because it was clicked.
 * @param {Element} element
 */
export function wasClicked(element) {
  return pressed?.deref() === element;
}

/** @param {string} selector of an element that is about to be drawn */
export function focusSoon(selector) {
  requestAnimationFrame(() => /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus());
}

/** @param {string} selector of an element that is about to be drawn */
export function showSoon(selector) {
  requestAnimationFrame(() => {
    const element = document.querySelector(selector);
    const top = element?.getBoundingClientRect().top ?? 0;
    // Nothing moves if its start can be read already, as on a wide screen.
    if (top < 0 || top > 0.75 * innerHeight || element?.parentElement?.scrollTop) element?.scrollIntoView({ block: 'start' });
  });
}

/**
 * Zooms the stage as far as its panels fit, until the signal. Drawings are laid out again for each width, so their
 * height is not known beforehand: the zoom starts large, and only ever falls.
 * @param {HTMLElement} stage
 * @param {AbortSignal} signal
 */
export function fillScreen(stage, signal) {
  let [zoom, frame] = [1, 0];
  /** @param {number} wanted */
  const set = (wanted) => stage.style.setProperty('--zoom', String((zoom = Math.max(wanted, 1))));
  const shrink = () => {
    const share = stage.clientHeight / stage.scrollHeight;
    if (share < 1) set(zoom * Math.min(Math.max(share, 0.85), 0.99));
  };
  // A drawing takes a frame to notice its new width, and is drawn in the next.
  const shrinkSoon = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => (frame = requestAnimationFrame(shrink)));
  };
  const restart = () => {
    set(innerWidth / NARROWEST_STAGE);
    shrinkSoon();
  };
  const sizes = new ResizeObserver(shrinkSoon);
  for (const panel of stage.children) sizes.observe(panel);
  addEventListener('resize', restart, { signal });
  signal.addEventListener('abort', () => {
    sizes.disconnect();
    cancelAnimationFrame(frame);
  });
  restart();
}
