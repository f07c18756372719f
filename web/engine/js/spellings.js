// Options as NumPy, PyTorch, TensorFlow.js and others spell them. To ignore one would answer another question.
// Any other key is left alone, because callers spread their own objects into a request.
import { refusal } from './connection.js';

/** @typedef {[spelling: string, value: unknown]} Given */

const AXES = ['axes', 'axis', 'dim', 'dims', 'dimensions'];
const KEEPDIMS = ['keepdims', 'keepDims', 'keepdim', 'keepDim', 'keep_dims'];
const STRIDES = ['strides', 'stride'];
const OFFSET = ['offset', 'storage_offset', 'storageOffset'];
const FORTRAN_ORDER = ['fortran_order', 'fortranOrder'];
const OUT_STRIDES = ['outStrides', 'out_strides'];
const MOST_AXES = 32;

/**
 * Each parameter's spellings, and the ops that take it.
 * @type {Record<string, { spellings: string[], ops: RegExp }>}
 */
const PARAMETERS = {
  p: { spellings: ['p', 'ord'], ops: /^norm_p$/ },
  ddof: { spellings: ['ddof', 'correction', 'unbiased'], ops: /^(var|std)$/ },
  condition: { spellings: ['condition'], ops: /_where$/ },
  value: { spellings: ['value'], ops: /_where$/ },
  eps: { spellings: ['eps', 'atol'], ops: /_where$/ },
};

/** These change the answer in other libraries, and have no counterpart here. */
const LACKING = ['where', 'mask', 'initial', 'weights', 'select_last_index', 'selectLastIndex', 'skipna'];
const LACKING_IN_A_ZIP = ['where', 'mask', 'alpha', 'rounding_mode', 'memory_format'];

/**
 * @param {object} options
 * @param {string[]} spellings
 * @returns {Given[]}
 */
function given(options, spellings, prefix = '') {
  /** @type {Given[]} */
  const found = [];
  for (const spelling of spellings) {
    const value = Reflect.get(options, spelling);
    // A tensor's own methods, such as `dim` and `stride`, are no options.
    const isMethod = typeof value === 'function' && spelling !== spellings[0];
    if (value !== undefined && value !== null && !isMethod) found.push([prefix + spelling, value]);
  }
  return found;
}

/**
 * An option may stand in `params` or beside it.
 * @param {{ params?: unknown }} request
 * @param {string[]} spellings
 */
function givenAnywhere(request, spellings) {
  const { params } = request;
  return [...(typeof params === 'object' && params ? given(params, spellings, 'params.') : []), ...given(request, spellings)];
}

/** @param {unknown} value */
function shown(value) {
  return (Array.isArray(value) ? `[${value.slice(0, MOST_AXES).map(String).join(', ')}]` : String(value)).slice(0, 200);
}

/**
 * The one value that all the spellings give.
 * @param {Given[]} found
 * @param {(value: unknown) => unknown} [meaning] makes values that say the same thing alike
 */
function agreed(found, meaning = (value) => value) {
  const [first, ...others] = found;
  const other = others.find(([, value]) => shown(meaning(value)) !== shown(meaning(first[1])));
  if (other) throw refusal('invalid_argument', `${first[0]} is ${shown(first[1])}, but ${other[0]} is ${shown(other[1])}; give only one`);
  return first?.[1];
}

/** @param {unknown[]} shape */
function fortranStrides(shape) {
  // The engine refuses a bad size or rank by name, before it looks at these.
  const sizes = shape.slice(0, MOST_AXES).map((size) => Math.max(Number(size), 1));
  return sizes.map((_, axis) => sizes.slice(0, axis).reduce((product, size) => product * size, 1));
}

/**
 * @param {{ shape: unknown, order?: unknown }} request
 * @param {unknown} order
 */
export function viewOf(request, order = request.order) {
  const { shape } = request;
  const inFortranOrder = order === 'F' || order === 'f' || order === 'column-major' || agreed(given(request, FORTRAN_ORDER)) === true;
  const strides = agreed(given(request, STRIDES)) ?? (inFortranOrder && Array.isArray(shape) ? fortranStrides(shape) : undefined);
  return { shape, strides, offset: agreed(given(request, OFFSET)) };
}

/**
 * @param {{ dtype?: unknown, order?: unknown }} options
 * @param {unknown[]} shapes those of the inputs
 */
export function destinationOf(options, shapes) {
  const lacking = given(options, LACKING_IN_A_ZIP).find(([, value]) => value !== 1 && value !== true);
  if (lacking) throw refusal('invalid_argument', `there is no option ${lacking[0]}, and to ignore it would change the answer`);
  const order = options.order ?? 'C';
  if (typeof order !== 'string' || !/^[cf]$/i.test(order)) throw refusal('invalid_argument', `order must be C or F, not ${shown(order)}; give outStrides`);
  /** @type {Given[]} */
  const ordered = /f/i.test(order) && shapes.every(Array.isArray) ? [['order F', fortranStrides(broadcast(shapes))]] : [];
  return { dtype: options.dtype, outStrides: agreed([...given(options, OUT_STRIDES), ...ordered]) };
}

/**
 * The engine refuses a clash by name.
 * @param {unknown[][]} shapes
 */
function broadcast(shapes) {
  const length = Math.min(Math.max(...shapes.map((shape) => shape.length)), MOST_AXES);
  return Array.from({ length }, (_, axis) => Math.max(...shapes.map((shape) => Number(shape.at(axis - length) ?? 1))));
}

/** @param {{ shape: unknown, params?: unknown }} request */
function axesOf(request) {
  const rank = Array.isArray(request.shape) ? request.shape.length : 0;
  /** @param {unknown} axes */
  const asSet = (axes) => (Array.isArray(axes) ? axes.slice(0, MOST_AXES).map((axis) => (axis < 0 ? axis + rank : axis)).sort() : axes);
  /** @param {Given} spelled */
  const asList = ([spelling, axes]) => /** @type {Given} */ ([spelling, typeof axes === 'number' ? [axes] : axes]);
  // Some libraries' tensors call their shape `dims` or `dimensions`.
  const found = givenAnywhere(request, AXES).filter(([spelling, axes]) => !['dims', 'dimensions'].includes(spelling) || shown(axes) !== shown(request.shape));
  return agreed(found.map(asList), asSet);
}

/** @param {{ op?: unknown, params?: unknown }} request */
function paramsOf(request) {
  const params = request.params ?? {};
  // The engine refuses anything else by name.
  if (typeof params !== 'object' || typeof request.op !== 'string') return params;
  /** @param {Given} spelled */
  const asNumber = ([spelling, value]) => /** @type {Given} */ ([spelling, spelling.endsWith('unbiased') && typeof value === 'boolean' ? Number(value) : value]);
  /** @type {Record<string, unknown>} */
  const gathered = {};
  for (const [name, { spellings, ops }] of Object.entries(PARAMETERS)) {
    const found = (ops.test(request.op) ? givenAnywhere(request, spellings) : given(params, [name])).map(asNumber);
    // Beside a parameter in its own place, a key of another type is the caller's own.
    gathered[name] = agreed(found.filter(([, value]) => typeof value === typeof found[0][1]));
  }
  return gathered;
}

/** @param {{ shape: unknown, op?: unknown, params?: unknown }} request */
export function foldOf(request) {
  const lacking = givenAnywhere(request, LACKING).find(([spelling, value]) => spelling.endsWith('initial') || (value && typeof value !== 'function'));
  if (lacking) throw refusal('invalid_argument', `there is no option ${lacking[0]}, and to ignore it would change the answer`);
  const ord = agreed(givenAnywhere(request, ['ord']));
  if ((request.op === 'norm1' || request.op === 'norm2') && ord !== undefined && request.op !== `norm${ord === 'fro' ? 2 : shown(ord)}`) {
    throw refusal('invalid_argument', `op is ${request.op}, but ord is ${shown(ord)}; use norm_p`);
  }
  return { op: request.op, axes: axesOf(request), keepdims: agreed(givenAnywhere(request, KEEPDIMS)), params: paramsOf(request) };
}
