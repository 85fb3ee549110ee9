// Gives a worker of a page that is being photographed the page's clock, which stands still there, and seeded random
// numbers.

let readings = 0;
/** Time passes only for a script that spins until it has. */
const elapsed = () => Math.max(0, ++readings - 5000);
let randomState = 0x2545f491;

performance.now = elapsed;
Date.now = () => STILL_TIME + elapsed();
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [Date.now()], subclass),
  apply: (Target) => new Target(Date.now()).toString(),
});
Math.random = () => {
  randomState = (Math.imul(randomState, 1664525) + 1013904223) >>> 0;
  return randomState / 2 ** 32;
};
