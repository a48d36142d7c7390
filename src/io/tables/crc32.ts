import { ZipPassThrough } from 'fflate';

/** An incremental CRC-32. fflate exposes its own only through its zip writer's input stream. */
export class Crc32 {
  readonly #stream = Object.assign(new ZipPassThrough(''), { ondata() {} });

  update(bytes: Uint8Array): this {
    this.#stream.push(bytes);
    return this;
  }

  /** Returns the unsigned checksum. Call it once, after the last `update`. */
  finish(): number {
    this.#stream.push(new Uint8Array(), true);
    return this.#stream.crc >>> 0;
  }
}
