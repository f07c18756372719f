// Finds the WebGPU adapter, and keeps wgpu from asking it for what it does not know.

/** The only limits that the engine raises above WebGPU's defaults. */
const RAISED_LIMITS = ['maxBufferSize', 'maxStorageBufferBindingSize'];

/** The device that was opened last. @type {{ queue: { submit(commands: []): void } } | undefined} */
let device;

/**
 * Firefox looks for finished work on a timer of 100 ms, and whenever something is submitted.
 * @param {() => unknown} work
 */
export async function nudgingDevice(work) {
  const timer = navigator.userAgent.includes('Firefox') ? setInterval(() => device?.queue.submit([]), 1) : undefined;
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/**
 * wgpu names every limit that it knows, and a browser refuses a device for any name that is newer than itself.
 * @param {any} gpu this worker's own `navigator.gpu`
 */
function askOnlyForRaisedLimits(gpu) {
  const { requestAdapter } = gpu;
  /** @param {unknown} options */
  gpu.requestAdapter = async (options) => {
    const adapter = await requestAdapter.call(gpu, options);
    if (!adapter) return adapter;
    const { requestDevice } = adapter;
    /** @param {{ requiredLimits?: Record<string, number> }} [descriptor] */
    adapter.requestDevice = async (descriptor) => {
      const limits = Object.entries(descriptor?.requiredLimits ?? {}).filter(([name]) => RAISED_LIMITS.includes(name));
      device = await requestDevice.call(adapter, { ...descriptor, requiredLimits: Object.fromEntries(limits) });
      return device;
    };
    return adapter;
  };
}

/** @returns {Promise<{ adapter: string, softwareAdapter: boolean } | string>} the adapter, or why there is none */
export async function findAdapter() {
  const gpu = Reflect.get(navigator, 'gpu');
  if (!gpu) return 'this browser has no WebGPU here; it needs a recent browser, and https or localhost';
  askOnlyForRaisedLimits(gpu);
  const ask = () => gpu.requestAdapter({ powerPreference: 'high-performance' }).catch(() => null);
  // In its first seconds, Chromium on Vulkan answers the first request with nothing.
  const adapter = (await ask()) ?? (await ask());
  if (!adapter) return 'the browser offers no adapter; turn on hardware acceleration, or WebGPU in its flags';
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info ?? {};
  return {
    adapter: description || [vendor, architecture].filter(Boolean).join(' ') || 'unnamed adapter',
    softwareAdapter: Boolean(isFallbackAdapter) || /swiftshader|llvmpipe|warp/i.test(`${architecture} ${description}`),
  };
}
