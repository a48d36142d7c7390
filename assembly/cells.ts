import { appendDigits, convertToDouble, findNonDigits, parseDigits } from './decimal';

const NEWLINE: u32 = 10;
const SPACE: u32 = 32;
const QUOTE: u32 = 34;
const DOLLAR: u32 = 36;
const MINUS: u32 = 45;

/**
 * Splits UTF-8 lines into cells. Writes each cell's value (NaN if empty, Infinity if not a plain decimal), the next
 * cell's offset in UTF-16 code units, and each line's cumulative cell count. `text` must end in a newline, followed by
 * 16 readable bytes. Returns the line count, or −1 if a quote does anything but enclose a whole cell.
 */
export function splitCells(
  text: usize,
  bytes: usize,
  delimiter: u32,
  decimalMark: u32,
  numbers: usize,
  starts: usize,
  lineEnds: usize,
): i32 {
  const end = text + bytes;
  let origin = text;
  let cellCount: usize = 0;
  let lineCount: usize = 0;
  for (let cursor = text; cursor < end; cursor++) {
    let byte = loadByte(cursor);
    let terminator = delimiter;
    let first = cursor;
    // One comparison keeps quotes, spaces and dollar signs off the fast path.
    if (byte <= DOLLAR) {
      if (byte == QUOTE) {
        terminator = QUOTE;
        first = ++cursor;
      }
      while (loadByte(cursor) == SPACE || loadByte(cursor) == DOLLAR) cursor++;
      byte = loadByte(cursor);
    }
    const negative = byte == MINUS;
    cursor += usize(negative);

    const nonDigitMask = inline.always(findNonDigits(cursor));
    let digits = <usize>ctz(nonDigitMask);
    let decimals: usize = 0;
    const hasMark = digits < 15 && loadByte(cursor + digits) == decimalMark && decimalMark != terminator;
    if (hasMark) {
      decimals = <usize>ctz(nonDigitMask & (nonDigitMask - 1)) - digits - 1;
      digits += decimals;
    }
    let mantissa = inline.always(parseDigits(cursor, digits, decimals));
    cursor += digits + usize(hasMark);
    if (hasMark && digits == 15) {
      const extraDigits = <usize>ctz(inline.always(findNonDigits(cursor)));
      mantissa = inline.always(
        appendDigits(mantissa, inline.always(parseDigits(cursor, extraDigits, 0)), extraDigits),
      );
      decimals += extraDigits;
      cursor += extraDigits;
    }

    let number: f64 = Infinity;
    byte = loadByte(cursor);
    if (byte != terminator && byte != NEWLINE) {
      do {
        // A multi-byte character is one UTF-16 code unit, or two if it has four bytes.
        if (byte >= 0x80) origin += usize(byte < 0xc0) - usize(byte >= 0xf0);
        byte = loadByte(++cursor);
      } while (byte != terminator && byte != NEWLINE);
    } else if (digits > 0) {
      const magnitude = inline.always(convertToDouble(mantissa, decimals));
      // Branchless, because the signs of returns are unpredictable. Adding 0 turns −0 into 0.
      if (!isNaN(magnitude))
        number = 0 + reinterpret<f64>(reinterpret<u64>(magnitude) | (u64(negative) << 63));
    } else if (cursor == first) {
      number = NaN;
    }
    if (terminator == QUOTE) {
      if (byte != QUOTE) return -1;
      byte = loadByte(++cursor);
      if (byte != delimiter && byte != NEWLINE) return -1;
    }

    store<f64>(numbers + cellCount * 8, number);
    store<u32>(starts + ++cellCount * 4, cursor + 1 - origin);
    if (byte == NEWLINE) store<u32>(lineEnds + ++lineCount * 4, cellCount);
  }
  store<u32>(starts, 0);
  store<u32>(lineEnds, 0);
  return <i32>lineCount;
}

function loadByte(cursor: usize): u32 {
  return load<u8>(cursor);
}
