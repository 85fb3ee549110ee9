// Covers the ways in which text becomes code, and code becomes text.

import { mapCode, restoreCode } from './code.js';
import { hookMethod } from './hook.js';

const scope = /** @type {any} */ (globalThis);
export const nativeEval = scope.eval;

/** Stands in for eval as a value. The global itself must stay, or no call of it would be direct. */
export const indirectEval = new Proxy(nativeEval, { apply: (run, _, [code]) => run(mapCode(code)) });

/** @type {(args: any[]) => any[]} */
const mapBody = (args) => args.map((text, i) => (i === args.length - 1 ? mapCode(String(text)) : text));

export function hookEvaluation() {
  // Text that goes to a worker, or is compared or hashed, must be the site's own.
  hookMethod(Function.prototype, 'toString', (call) => restoreCode(call()));
  for (const example of [() => {}, async () => {}]) {
    const prototype = Object.getPrototypeOf(example);
    const constructor = new Proxy(prototype.constructor, {
      apply: (Kind, _, args) => Kind(...mapBody(args)),
      construct: (Kind, args, subclass) => Reflect.construct(Kind, mapBody(args), subclass),
    });
    Object.defineProperty(prototype, 'constructor', { value: constructor });
  }
  scope.Function = Function.prototype.constructor;
  for (const name of ['setTimeout', 'setInterval'])
    hookMethod(scope, name, (call, _, [code, ...rest]) => call(mapCode(code), ...rest));
}

/**
 * Serves `location = x`, where the name may be a variable of the script's own.
 * @param {(value: unknown) => void} set
 * @returns {object}
 */
export const assignment = (set) => Object.defineProperty({}, 'to', { set });
