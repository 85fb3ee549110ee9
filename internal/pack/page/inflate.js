// Unpacks DEFLATE (RFC 1951). The browser's own DecompressionStream is no use here: a script that the page writes, or a
// style that it sets, needs its file at once.

const CODE_LENGTH_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
const END_OF_BLOCK = 256;

/** @typedef {{width: number, entries: Uint16Array}} Code For any next bits, the symbol times 16 plus its length. */

/** @type {(lengths: number[]) => Code} */
function codeOf(lengths) {
  const width = Math.max(1, ...lengths);
  const entries = new Uint16Array(1 << width);
  for (let length = 1, code = 0; length <= width; length++, code <<= 1) {
    for (let symbol = lengths.indexOf(length); symbol >= 0; symbol = lengths.indexOf(length, symbol + 1), code++) {
      let reversed = 0;
      for (let bit = 0; bit < length; bit++) reversed |= ((code >> bit) & 1) << (length - 1 - bit);
      for (let at = reversed; at < entries.length; at += 1 << length) entries[at] = symbol * 16 + length;
    }
  }
  return { width, entries };
}

/** @type {(value: number, count: number) => number[]} */
const repeated = (value, count) => Array.from({ length: count }, () => value);

class Bits {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @type {(count: number) => number} */
  peek(count) {
    const [bytes, i] = [this.bytes, this.at >>> 3];
    return ((bytes[i] | (bytes[i + 1] << 8) | (bytes[i + 2] << 16)) >> (this.at & 7)) & ((1 << count) - 1);
  }

  /** @type {(count: number) => number} */
  take(count) {
    const value = this.peek(count);
    this.at += count;
    return value;
  }

  /** @type {(code: Code) => number} */
  symbol({ width, entries }) {
    const entry = entries[this.peek(width)];
    if (!entry || this.at > 8 * this.bytes.length) throw new Error('the file is damaged');
    this.at += entry & 15;
    return entry >> 4;
  }
}

/** @returns {[Code, Code]} for letters and lengths, and for distances */
const fixedCodes = () => [
  codeOf([...repeated(8, 144), ...repeated(9, 112), ...repeated(7, 24), ...repeated(8, 8)]),
  codeOf(repeated(5, 32)),
];

/** @type {(bits: Bits) => [Code, Code]} */
function readCodes(bits) {
  const [letters, distances, given] = [bits.take(5) + 257, bits.take(5) + 1, bits.take(4) + 4];
  const ownLengths = repeated(0, CODE_LENGTH_ORDER.length);
  for (const symbol of CODE_LENGTH_ORDER.slice(0, given)) ownLengths[symbol] = bits.take(3);
  const code = codeOf(ownLengths);
  /** @type {number[]} */
  const lengths = [];
  while (lengths.length < letters + distances) {
    const symbol = bits.symbol(code);
    if (symbol < 16) lengths.push(symbol);
    else if (symbol === 16) lengths.push(...repeated(lengths[lengths.length - 1], 3 + bits.take(2)));
    else lengths.push(...repeated(0, symbol === 17 ? 3 + bits.take(3) : 11 + bits.take(7)));
  }
  return [codeOf(lengths.slice(0, letters)), codeOf(lengths.slice(letters))];
}

/**
 * Lengths and distances have one form: the symbols come in groups, and each group has one more extra bit.
 * @type {(bits: Bits, symbol: number, group: number) => number}
 */
function amount(bits, symbol, group) {
  const extra = Math.floor(symbol / group) - 1;
  return extra < 1 ? symbol : ((group + (symbol % group)) << extra) + bits.take(extra);
}

/**
 * @param {Uint8Array} packed
 * @param {number} size once unpacked
 * @returns {Uint8Array<ArrayBuffer>}
 */
export function inflate(packed, size) {
  const [bits, out] = [new Bits(packed), new Uint8Array(size)];
  for (let at = 0; at < size; ) {
    const kind = bits.take(3) >> 1;
    if (kind === 0) {
      const start = Math.ceil(bits.at / 8) + 4;
      const length = packed[start - 4] | (packed[start - 3] << 8);
      if (start + length > packed.length) throw new Error('the file is damaged');
      out.set(packed.subarray(start, start + length), at);
      at += length;
      bits.at = 8 * (start + length);
      continue;
    }
    const [letters, distances] = kind === 1 ? fixedCodes() : readCodes(bits);
    for (let symbol = bits.symbol(letters); symbol !== END_OF_BLOCK; symbol = bits.symbol(letters)) {
      if (symbol < END_OF_BLOCK) {
        out[at++] = symbol;
        continue;
      }
      const end = at + (symbol === 285 ? 258 : 3 + amount(bits, symbol - 257, 4));
      for (const distance = 1 + amount(bits, bits.symbol(distances), 2); at < end; at++) out[at] = out[at - distance];
    }
  }
  return out;
}
