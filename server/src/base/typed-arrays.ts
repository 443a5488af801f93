type Numbers = Uint8Array | Int32Array | Float64Array;

/** The array if it is at least this long, and otherwise a copy of it with room to spare. */
export function withRoom<Values extends Numbers>(values: Values, length: number): Values {
  if (length <= values.length) return values;
  const larger = new (values.constructor as new (length: number) => Values)(Math.max(length, values.length * 2));
  larger.set(values);
  return larger;
}
