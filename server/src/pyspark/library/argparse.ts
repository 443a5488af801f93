import type { Call } from '../python/site';
import { Dict, isGiven, itemsOf, Namespace, PyObject, parameter, Unknown, type Value } from '../python/values';
import type { Inputs } from './inputs';

/** An object whose attributes are a dict's entries: what `parse_args` and `SimpleNamespace` give. */
export class Attributes extends PyObject {
  readonly typeName = 'Namespace';

  constructor(readonly dict: Dict) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.dict.lookUp(name);
  }

  override assign(name: string, value: Value): void {
    this.dict.slots.set(name, value);
  }
}

/** Each argument is the parameter named by its `dest`, or by its flag without the dashes. */
export function createArgumentParser(inputs: Inputs): Namespace {
  const declared = inputs.machine.dict();
  const parse = (call: Call): Attributes => {
    const given = call.argument(0, 'args');
    const own = itemsOf(given)?.some((item) => !Object.values(inputs.values).some((value) => value === item));
    if (own) call.refuse("Streamlens doesn't follow arguments that the job passes to its own parser.");
    return new Attributes(call.machine.dict(declared.entries));
  };
  const parser: Namespace = new Namespace('ArgumentParser', {
    add_argument(call) {
      const flags = call.args.filter((flag) => typeof flag === 'string');
      const flag = (flags.find((each) => each.startsWith('--')) ?? flags[0])?.replace(/^-+/, '');
      const dest = call.keywords.get('dest') ?? flag?.replaceAll('-', '_');
      if (typeof dest !== 'string') return call.reject(call.args[0], 'a name');
      const text = inputs.given(dest) ?? inputs.given(flag ?? dest);
      // Of two flags for one name, such as --cache and --no-cache, the first has the default.
      if (text !== undefined || !declared.slots.entries.has(dest)) {
        declared.slots.set(dest, argumentValue(call, dest, text, flags[0]?.startsWith('-') === true));
      }
      return null;
    },
    set_defaults(call) {
      for (const [name, value] of call.keywords) if (inputs.given(name) === undefined) declared.slots.set(name, value);
      return null;
    },
    add_argument_group: () => parser,
    add_mutually_exclusive_group: () => parser,
    parse_args: parse,
    parse_known_args: (call) => call.machine.list([parse(call), call.unknown()], 'tuple'),
    print_help: () => null,
    error(call) {
      call.machine.halt(call.span);
      return null;
    },
  });
  return parser;
}

function argumentValue(call: Call, name: string, text: string | undefined, isFlag: boolean): Value {
  const { keywords, machine } = call;
  const [action = 'store', type, fallback] = ['action', 'type', 'default'].map((key) => keywords.get(key));
  const convert = (value: string): Value => (isGiven(type) ? call.invoke(type, value) : value);
  const isSwitch =
    action === 'store_true' ||
    action === 'store_false' ||
    (action instanceof Unknown && action.facts.path === 'argparse.BooleanOptionalAction');
  const isList = action === 'append' || (keywords.get('nargs') ?? '?') !== '?';
  if (text !== undefined) {
    if (isSwitch) return !/^(?:false|no|0|)$/i.test(text);
    if (isList) return machine.list(text.split(/[\s,]+/).map(convert));
    return action === 'store' ? convert(text) : call.unknown();
  }
  if (isGiven(fallback)) return typeof fallback === 'string' ? convert(fallback) : fallback;
  if (typeof action === 'string' && isSwitch) return action === 'store_false';
  const optional = (isFlag || keywords.get('nargs') === '?') && keywords.get('required') !== true;
  return parameter(name).with({ harmless: true, optional });
}
