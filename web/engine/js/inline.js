// The engine in the caller's own worker, behind the face of a Worker. Nothing is cloned on the way in or out.
import { clear, serve } from './service.js';

export class InlineWorker {
  /** @type {((event: { data: any }) => void) | null} */
  onmessage = null;

  /** @param {Parameters<typeof serve>[0]} message */
  postMessage(message) {
    serve(message, (data) => this.onmessage?.({ data }));
  }

  terminate() {
    clear();
  }
}
