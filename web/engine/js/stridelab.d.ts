// The engine's JavaScript interface: an ES module that needs no bundler and works from any folder of the page's
// own origin. docs/ops.md gives the meaning of every result and error code.

export type DType = 'f16' | 'bf16' | 'f32' | 'f64' | 'i8' | 'i16' | 'i32' | 'i64' | 'u8' | 'u16' | 'u32' | 'u64' | 'bool';
export type Backend = 'naive' | 'odometer' | 'simd' | 'threads' | 'webgpu';
export type Planner = 'stridelab' | 'libnd4j' | 'numpy' | 'pytorch';

/** In elements. Strides default to C order, the offset to 0. */
export interface View { shape: number[]; strides?: number[]; offset?: number }

/** Data that lives in the engine, so that a reduction copies nothing in. */
export interface Buffer { readonly dtype: DType; readonly length: number }

export interface Reduction extends View {
  op: string;
  params?: { p?: number; ddof?: number; condition?: string; value?: number; eps?: number };
  axes?: number[];
  keepdims?: boolean;
  /** Default: the fastest CPU backend that this browser has. */
  backend?: Backend;
  /** For `threads`: use at most this many of the pool. */
  threads?: number;
  signal?: AbortSignal;
}

export interface Result {
  shape: number[];
  dtype: DType;
  /** In C order; bool is a Uint8Array of 0 and 1. */
  values: Float32Array | Float64Array | Int32Array | Uint8Array | BigInt64Array | BigUint64Array;
  /** The backend that really ran. */
  backend: Backend;
  timing: { kernelMs: number; compileMs?: number; uploadMs?: number; readbackMs?: number };
}

export interface Plan {
  /** Outermost first, with the input's strides. */
  loops: { size: number; stride: number; reduced: boolean }[];
  /** For the libnd4j planner: its thread count, movement and kernels, as docs/planners.md names them. */
  threads?: number;
  movement?: string;
  kernels?: string[];
}

/** An array in a file. Listing reads headers only; `load` reads this one array. */
export interface Entry extends Required<View> {
  name: string;
  dtype?: DType;
  /** Why it cannot be loaded, if it cannot. */
  unsupported?: string;
  load(options?: { signal?: AbortSignal; onProgress?(fraction: number): void }): Promise<Buffer>;
}

export interface PlanRequest extends View {
  axes?: number[];
  /** Default 'stridelab', whose plan also depends on `op` (default 'sum') and `dtype` (default 'f32'). */
  planner?: Planner;
  op?: string;
  dtype?: DType;
  /** The label that libnd4j arrays carry; by default 'f' only for an F-contiguous view that is not C-contiguous. */
  order?: 'c' | 'f';
  threads?: number;
}

/** Every method rejects with an Error that has a `code`. Calls may overlap. */
export interface Engine {
  readonly capabilities: { backends: Backend[]; threads: number; adapter?: string; softwareAdapter?: boolean };
  /** Copies `data`. The dtype follows the array's class; f16 and bf16 come as a Uint16Array of bits, with `dtype` given. */
  upload(data: ArrayBufferView, dtype?: DType): Promise<Buffer>;
  /** Lists .npy, .npz or .safetensors, known by content. A lone .npy array is named ''. */
  open(file: Uint8Array | Blob): Promise<Entry[]>;
  free(buffer: Buffer): Promise<void>;
  reduce(buffer: Buffer, reduction: Reduction): Promise<Result>;
  plan(request: PlanRequest): Promise<Plan>;
  /** Reads what a library prints or a person types. `guess` says that the unit of the strides had to be guessed. */
  parseLayout(text: string): Promise<Required<View> & { dtype?: DType; guess: boolean }>;
  /** Applies an expression such as `x[::2].T`. If `copied`, the view is of a new buffer, which is not made. */
  applyView(view: View, expression: string): Promise<Required<View> & { copied: boolean }>;
  close(): Promise<void>;
}

/**
 * `threads` defaults to the number of cores. Without cross-origin isolation, or if the pool fails to start, there is
 * no `threads` backend. `baseUrl` says where the engine's files are served, for pages that bundle this module.
 */
export function createEngine(options?: { threads?: number; baseUrl?: string | URL }): Promise<Engine>;
