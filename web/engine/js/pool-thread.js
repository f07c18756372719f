// One thread of the pool. It answers once, with nothing if it has started and otherwise with the reason.

onmessage = async ({ data: { module, memory, channel } }) => {
  let wasm;
  try {
    wasm = await import(new URL('threads/stridelab_engine.js', import.meta.url).href);
    await wasm.default({ module_or_path: module, memory });
  } catch (error) {
    postMessage(String(error));
    return;
  }
  // The engine's worker would wait for this thread for ever and hear nothing, so a failure goes straight to the page.
  const failures = new BroadcastChannel(channel);
  postMessage(undefined);
  try {
    wasm.runPoolThread();
  } catch (error) {
    failures.postMessage(`a thread of its pool stopped: ${error}`);
  }
};
