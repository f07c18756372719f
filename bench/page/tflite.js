// Just enough of the .tflite schema to write a chain of operators. A table is a list of fields, in the schema's order.

/**
 * A field is a number, a vector of integers or bytes, a vector of tables, a table, or absent.
 * @typedef {number | { byte: number } | Int32Array | Uint8Array | Table[] | Table | undefined} Field
 * @typedef {{ fields: Field[] }} Table
 * @typedef {[operator: keyof typeof OPERATORS, shape: number[], ...inputs: number[][]]} Step
 */

const [VERSION, FLOAT32, INT32] = [3, 0, 2];

/** @type {(...fields: Field[]) => Table} */
const table = (...fields) => ({ fields });

/** `kind` is the place of the operator's options in the union BuiltinOptions. */
const OPERATORS = {
  RESHAPE: { code: 22, kind: 0, options: undefined },
  TRANSPOSE: { code: 39, kind: 26, options: table() },
  STRIDED_SLICE: { code: 45, kind: 32, options: table() },
  ARG_MAX: { code: 56, kind: 40, options: table({ byte: INT32 }) },
  SUM: { code: 74, kind: 27, options: table() },
  REDUCE_MAX: { code: 82, kind: 27, options: table() },
};

/**
 * @param {any} builder
 * @param {Int32Array | Table[]} items
 * @returns {number} its offset
 */
function writeVector(builder, items) {
  const areTables = Array.isArray(items);
  const words = areTables ? items.map((item) => writeTable(builder, item)) : items;
  builder.startVector(4, words.length, 4);
  for (const word of words.toReversed()) builder[areTables ? 'addOffset' : 'addInt32'](word);
  return builder.endVector();
}

/**
 * @param {any} builder
 * @param {Table} table
 * @returns {number} its offset
 */
function writeTable(builder, { fields }) {
  // What a table points to must be written before the table starts.
  /** @type {[string, number][]} */
  const slots = fields.map((field = 0) => {
    if (typeof field === 'number') return ['addFieldInt32', field];
    if ('byte' in field) return ['addFieldInt8', field.byte];
    if ('fields' in field) return ['addFieldOffset', writeTable(builder, field)];
    return ['addFieldOffset', field instanceof Uint8Array ? builder.createByteVector(field) : writeVector(builder, field)];
  });
  builder.startObject(slots.length);
  slots.forEach(([add, value], slot) => builder[add](slot, value, 0));
  return builder.endObject();
}

/**
 * A model with one f32 input of this shape. Each step names its result's shape, and its inputs are lists of integers.
 * @param {any} builder a fresh one from the package flatbuffers
 * @param {number[]} shape
 * @param {Step[]} steps
 * @returns {Uint8Array}
 */
export function tfliteModel(builder, shape, steps) {
  /** @type {Table[]} */
  const tensors = [];
  // Tensors that are not constants share the first buffer, which is empty.
  const buffers = [table()];
  /** @type {(shape: number[], type: number, buffer?: number) => number} */
  const tensor = (shape, type, buffer) => tensors.push(table(Int32Array.from(shape), { byte: type }, buffer)) - 1;
  /** @param {number[]} list */
  const constant = (list) => tensor([list.length], INT32, buffers.push(table(new Uint8Array(Int32Array.from(list).buffer))) - 1);

  const input = tensor(shape, FLOAT32);
  const operators = steps.map(([name, shape, ...lists], place) => {
    const inputs = Int32Array.of(tensors.length - 1, ...lists.map(constant));
    const output = tensor(shape, name === 'ARG_MAX' ? INT32 : FLOAT32);
    return table(place, inputs, Int32Array.of(output), { byte: OPERATORS[name].kind }, OPERATORS[name].options);
  });
  const codes = steps.map(([name]) => table({ byte: OPERATORS[name].code }));
  const graph = table(tensors, Int32Array.of(input), Int32Array.of(tensors.length - 1), operators);
  builder.finish(writeTable(builder, table(VERSION, codes, [graph], undefined, buffers)), 'TFL3');
  return builder.asUint8Array();
}
