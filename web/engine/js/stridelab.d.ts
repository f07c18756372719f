// The engine's JavaScript interface: an ES module that needs no bundler and works from any folder of the page's
// own origin. docs/ops.md gives the meaning of every result and error code.

export type DType = 'f16' | 'bf16' | 'f32' | 'f64' | 'i8' | 'i16' | 'i32' | 'i64' | 'u8' | 'u16' | 'u32' | 'u64' | 'bool';
export type Backend = 'naive' | 'odometer' | 'simd' | 'threads' | 'webgpu';
export type Planner = 'stridelab' | 'libnd4j' | 'numpy' | 'pytorch';

/** In elements. Strides default to C order, the offset to 0. */
export interface View { shape: number[]; strides?: number[]; offset?: number }

/** Data that lives in the engine, so that a reduction copies nothing in. */
export interface Buffer { readonly dtype: DType; readonly length: number }

export interface RunOptions {
  /** Default: the fastest CPU backend that this browser has. */
  backend?: Backend;
  /** For `threads`: use at most this many of the pool. */
  threads?: number;
  /** For a reduction on `webgpu`; docs/gpu.md compares them. Default 'stridelab'. */
  gpuKernel?: 'thread_per_output' | 'block_per_output' | 'stridelab';
  /** An array of the result's class and length. It is filled, and comes back as `values`. */
  out?: Values;
  signal?: AbortSignal;
}

export interface Fold {
  op: string;
  params?: { p?: number; ddof?: number; condition?: string; value?: number; eps?: number };
  axes?: number[];
  keepdims?: boolean;
  /** Other libraries' spellings of the three above. docs/api.md lists them all. Two that disagree are refused. */
  axis?: number | number[] | null;
  dim?: number | number[] | null;
  keepDims?: boolean;
  keepdim?: boolean;
  ddof?: number;
  p?: number;
}

export interface Reduction extends View, Fold, RunOptions {}

export interface Operand extends View { buffer: Buffer }

/** The result is in C order, unless it has `outStrides` or the `order` F. */
export interface Destination { outStrides?: number[]; order?: 'C' | 'F' }
export interface Copy extends Destination, RunOptions { dtype?: DType }
export interface Combination extends Destination, RunOptions {
  op: 'add' | 'subtract' | 'multiply' | 'divide' | 'maximum' | 'minimum';
  /** Reduces the combined array, which is then never built. */
  reduce?: Fold;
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

/** f16 and bf16 are a Uint16Array of bits. */
export type Values = Result['values'] | Int8Array | Int16Array | Uint16Array | Uint32Array;

/** `values` is the destination's whole buffer, with zeros in any gaps. */
export interface Written extends Omit<Result, 'values'> { values: Values }

/** A result that `keep: true` has left in the engine. Free its buffer when you are done. */
export interface Kept extends Omit<Result, 'values'> { buffer: Buffer }

/** Each loop's strides are those of x, of y if there is one, and of the result. Outermost first. */
export interface ZipPlan { shape: number[]; outStrides: number[]; loops: { size: number; strides: number[] }[] }

/** What a piece of code leaves behind. Lines count from 1. */
export interface Reading {
  /** Arrays with the same `storage` share memory. `values` are in C order, for up to 4,096 that are not random. */
  arrays: Record<string, Required<View> & { dtype: DType; storage: number; values?: number[] }>;
  /** Where the real library would stop. `arrays` are then as they stood at that moment. */
  raises?: { line: number; message: string };
  skipped: { line: number; reason: string }[];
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
  axis?: number | number[] | null;
  dim?: number | number[] | null;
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
  reduce(buffer: Buffer, reduction: Reduction & { keep: true }): Promise<Kept>;
  reduce(buffer: Buffer, reduction: Reduction & { keep?: false }): Promise<Result>;
  reduce(buffer: Buffer, reduction: Reduction): Promise<Result>;
  copy(x: Operand, options: Copy & { keep: true }): Promise<Kept>;
  copy(x: Operand, options?: Copy & { keep?: false }): Promise<Written>;
  combine(x: Operand, y: Operand, options: Combination & { keep: true }): Promise<Kept>;
  combine(x: Operand, y: Operand, options: Combination & { keep?: false }): Promise<Written>;
  read(buffer: Buffer): Promise<Values>;
  /** Overwrites a buffer from element `offset` on. Calls that were made before it see the old data. */
  write(buffer: Buffer, data: ArrayBufferView, offset?: number): Promise<void>;
  plan(request: PlanRequest): Promise<Plan>;
  planZip(request: { planner?: Planner; x: View; y?: View } & Destination): Promise<ZipPlan>;
  /** Reads what a library prints or a person types. `guess` says that the unit of the strides had to be guessed. */
  parseLayout(text: string): Promise<Required<View> & { dtype?: DType; guess: boolean }>;
  /** Models NumPy or PyTorch code, and steps its loops. Past 64 KB, 2,000 lines or 32 brackets it is `too_large`. */
  readCode(text: string): Promise<Reading>;
  /** Applies an expression such as `x[::2].T`. If `copied`, the view is of a new buffer, which is not made. */
  applyView(view: View, expression: string): Promise<Required<View> & { copied: boolean }>;
  close(): Promise<void>;
}

/**
 * `threads` defaults to the number of cores. Without cross-origin isolation, or if the pool fails to start, there is
 * no `threads` backend. `baseUrl` says where the engine's files are served, for pages that bundle this module.
 * With `inline`, which is for use in a worker and only once in each, the engine runs in the caller's own thread.
 */
export function createEngine(options?: { threads?: number; baseUrl?: string | URL; inline?: boolean }): Promise<Engine>;
