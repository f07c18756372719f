// Decodes one picture off the page's thread. The page then ends this worker, which gives its memory back.

/** @param {Blob} file */
async function decode(file) {
  const wasm = await import(new URL('stridelab_pictures.js', import.meta.url).href);
  await wasm.default();
  if (!wasm.knows(new Uint8Array(await file.slice(0, 12).arrayBuffer()))) return undefined;
  const picture = wasm.decode(new Uint8Array(await file.arrayBuffer()));
  const { height, width, channels, dtype, indexed } = picture;
  return { shape: channels === 1 ? [height, width] : [height, width, channels], dtype, indexed, values: picture.intoBytes() };
}

onmessage = ({ data: file }) =>
  decode(file).then(
    (picture) => postMessage({ picture }, { transfer: picture ? [picture.values.buffer] : [] }),
    (error) => postMessage({ failure: typeof error === 'string' ? error : `the picture's decoder failed (${error})` }),
  );
