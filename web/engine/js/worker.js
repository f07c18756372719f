// The engine in a worker of its own.
import { serve } from './service.js';

onmessage = ({ data }) => serve(data, (reply, transfer) => postMessage(reply, { transfer }));
onunhandledrejection = ({ reason }) => reportError(reason);
