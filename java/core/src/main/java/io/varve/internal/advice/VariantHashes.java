package io.varve.internal.advice;

import static io.varve.internal.advice.Hashes.mix;
import static io.varve.internal.advice.Hashes.word;

import io.varve.VarveException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.complex.StructVector;

/**
 * Hashes Variants so that two hash alike if no query can tell them apart. The order of keys, the
 * dictionary, the width of a number or of a string's header, and a decimal's trailing zeros don't
 * count. Every other difference of type does, so an integer differs from a decimal. This class
 * shares no code with the writer that it checks.
 */
final class VariantHashes {
  private static final int INT64 = 6;
  private static final int DECIMAL16 = 10;
  private static final int BINARY = 15;
  private static final int STRING = 16;
  private static final int OBJECT = 64;
  private static final int ARRAY = 65;

  /**
   * The payload size of each primitive, by its type id. Binary values and strings carry their own
   * lengths.
   */
  private static final int[] PAYLOAD_BYTES = {
    0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 0, 0, 8, 8, 8, 16
  };

  /** The depth limit is above the writer's own, and low enough for a thread's stack. */
  private static final int MAX_DEPTH = 1100;

  private byte[] values = {};
  private byte[] dictionaries = {};
  private long[] keys = {};

  /** Where each key of the current dictionary starts, and where the last one ends. */
  private int[] keyOffsets = {};

  /** Only a key with a character above U+FFFF can sort differently in UTF-8 and in UTF-16. */
  private boolean hasSupplementaryKey;

  /**
   * Each node that is visited uses up one of the value's bytes. That bounds the work if damaged
   * offsets lead to the same bytes again and again.
   */
  private int bytesLeft;

  /** Sets the hash of each row that is not null. */
  void hash(StructVector variants, long[] hashes) {
    BaseVariableWidthVector value = (BaseVariableWidthVector) variants.getChild("value");
    BaseVariableWidthVector metadata = (BaseVariableWidthVector) variants.getChild("metadata");
    int last = hashes.length - 1;
    values = Hashes.padded(value.getDataBuffer(), value.getEndOffset(last), values);
    dictionaries =
        Hashes.padded(metadata.getDataBuffer(), metadata.getEndOffset(last), dictionaries);
    int knownStart = 0;
    int knownEnd = 0;
    try {
      for (int row = 0; row <= last; row++) {
        int at = value.getStartOffset(row);
        bytesLeft = value.getEndOffset(row) - at;
        // A required Variant in a null struct is empty.
        if (bytesLeft > 0 && !variants.isNull(row)) {
          int start = metadata.getStartOffset(row);
          int end = metadata.getEndOffset(row);
          if (!Arrays.equals(dictionaries, start, end, dictionaries, knownStart, knownEnd)) {
            hashKeys(start, end);
            knownStart = start;
            knownEnd = end;
          }
          hashes[row] = value(at, 0);
        }
      }
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw new VarveException("The column " + variants.getName() + " has a damaged Variant", e);
    }
  }

  private void hashKeys(int start, int end) {
    int width = ((dictionaries[start] >> 6) & 3) + 1;
    int count = number(dictionaries, start + 1, width);
    require(count >= 0 && count < end - start);
    if (keyOffsets.length <= count) {
      keys = new long[count];
      keyOffsets = new int[count + 1];
    }
    int offsets = start + 1 + width;
    int names = offsets + (count + 1) * width;
    int from = number(dictionaries, offsets, width);
    keyOffsets[0] = names + from;
    for (int id = 0; id < count; id++) {
      int to = number(dictionaries, offsets + (id + 1) * width, width);
      keys[id] = Hashes.bytes(STRING, dictionaries, names + from, to - from);
      keyOffsets[id + 1] = names + to;
      from = to;
    }
    hasSupplementaryKey = false;
    for (int at = names; at < end; at++) {
      hasSupplementaryKey |= (dictionaries[at] & 0xf0) == 0xf0;
    }
  }

  private long value(int at, int depth) {
    require(--bytesLeft >= 0);
    int header = values[at] & 0xff;
    return switch (header & 3) {
      case 0 -> primitive(header >> 2, at + 1);
      case 1 -> Hashes.bytes(STRING, values, at + 1, header >> 2);
      case 2 -> object(header >> 2, at + 1, depth + 1);
      default -> array(header >> 2, at + 1, depth + 1);
    };
  }

  private long object(int info, int at, int depth) {
    require(depth <= MAX_DEPTH);
    int countWidth = (info & 16) == 0 ? 1 : 4;
    int idWidth = ((info >> 2) & 3) + 1;
    int offsetWidth = (info & 3) + 1;
    int count = number(values, at, countWidth);
    int ids = at + countWidth;
    int offsets = ids + count * idWidth;
    int data = offsets + (count + 1) * offsetWidth;
    for (int i = 1; hasSupplementaryKey && i < count; i++) {
      requireOneOrder(
          number(values, ids + (i - 1) * idWidth, idWidth),
          number(values, ids + i * idWidth, idWidth));
    }
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum +=
          mix(
              keys[number(values, ids + i * idWidth, idWidth)],
              value(data + number(values, offsets + i * offsetWidth, offsetWidth), depth));
    }
    return mix(OBJECT, sum);
  }

  /**
   * The reader has already put the keys in UTF-8 order, so their stored order is not known here.
   * The two orders differ where one key has a character from U+E000 to U+FFFF, whose first byte is
   * 0xee or 0xef, and the next has one above U+FFFF.
   */
  private void requireOneOrder(int first, int second) {
    int a = keyOffsets[first];
    int b = keyOffsets[second];
    int endOfA = keyOffsets[first + 1];
    int endOfB = keyOffsets[second + 1];
    int at = Arrays.mismatch(dictionaries, a, endOfA, dictionaries, b, endOfB);
    if (at >= 0 && a + at < endOfA && b + at < endOfB) {
      int one = dictionaries[a + at] & 0xff;
      int other = dictionaries[b + at] & 0xff;
      if ((Math.min(one, other) & 0xfe) == 0xee && Math.max(one, other) >= 0xf0) {
        throw new KeyOrderException();
      }
    }
  }

  private long array(int info, int at, int depth) {
    require(depth <= MAX_DEPTH);
    int countWidth = (info & 4) == 0 ? 1 : 4;
    int offsetWidth = (info & 3) + 1;
    int count = number(values, at, countWidth);
    int offsets = at + countWidth;
    int data = offsets + (count + 1) * offsetWidth;
    long hash = ARRAY;
    for (int i = 0; i < count; i++) {
      hash = mix(hash, value(data + number(values, offsets + i * offsetWidth, offsetWidth), depth));
    }
    return hash;
  }

  private long primitive(int type, int at) {
    int length = PAYLOAD_BYTES[type];
    return switch (type) {
      case 3, 4, 5, INT64 -> mix(INT64, signed(at, length));
      case 8, 9 -> decimal(signed(at + 1, length - 1), values[at]);
      case DECIMAL16 -> wideDecimal(at);
      case BINARY, STRING -> Hashes.bytes(type, values, at + 4, number(values, at, 4));
      default -> Hashes.bytes(type, values, at, length);
    };
  }

  private static long decimal(long unscaled, int scale) {
    long digits = unscaled;
    int places = scale;
    while (places > 0 && digits % 10 == 0) {
      digits /= 10;
      places--;
    }
    return mix(mix(DECIMAL16, places), digits);
  }

  private long wideDecimal(int at) {
    long low = word(values, at + 1);
    if (word(values, at + 9) == low >> 63) {
      return decimal(low, values[at]);
    }
    byte[] bigEndian = new byte[16];
    for (int i = 0; i < bigEndian.length; i++) {
      bigEndian[i] = values[at + 16 - i];
    }
    BigDecimal least = new BigDecimal(new BigInteger(bigEndian), values[at]).stripTrailingZeros();
    int scale = Math.max(0, least.scale());
    BigInteger digits = least.setScale(scale).unscaledValue();
    return digits.bitLength() < Long.SIZE
        ? decimal(digits.longValue(), scale)
        : mix(mix(mix(DECIMAL16, scale), digits.longValue()), digits.shiftRight(64).longValue());
  }

  private long signed(int at, int width) {
    int unused = Long.SIZE - Byte.SIZE * width;
    return word(values, at) << unused >> unused;
  }

  private static int number(byte[] bytes, int at, int width) {
    return (int) word(bytes, at) & (-1 >>> (Integer.SIZE - Byte.SIZE * width));
  }

  private static void require(boolean isValid) {
    if (!isValid) {
      throw new IndexOutOfBoundsException("Its offsets don't fit its size, or it is too deep");
    }
  }
}
