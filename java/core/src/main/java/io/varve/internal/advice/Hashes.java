package io.varve.internal.advice;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.apache.arrow.memory.ArrowBuf;

/** A fast 64-bit hash that detects accidental changes. It is no defence against crafted inputs. */
final class Hashes {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ODD = 0x9e3779b97f4a7c15L;

  private Hashes() {}

  /** A change to either argument alone always changes the result. */
  static long mix(long hash, long value) {
    long product = (hash * ODD + value + 1) * 0xd6e8feb86659fd93L;
    return product ^ (product >>> 32);
  }

  static long bytes(long seed, byte[] padded, int start, int length) {
    long hash = seed + ((long) length << Byte.SIZE);
    int at = start;
    int left = length;
    for (; left > Long.BYTES; left -= Long.BYTES, at += Long.BYTES) {
      hash = mix(hash, word(padded, at));
    }
    return mix(hash, left == 0 ? 0 : word(padded, at) << (Long.SIZE - Byte.SIZE * left));
  }

  /** Eight bytes as a little-endian number. */
  static long word(byte[] padded, int at) {
    return (long) LONGS.get(padded, at);
  }

  /**
   * Copies bytes to an array that is padded so that eight bytes can be read at any offset. It uses
   * {@code reused} if that is large enough.
   */
  static byte[] padded(ArrowBuf from, int length, byte[] reused) {
    int needed = Math.addExact(length, Long.BYTES);
    byte[] bytes = reused.length >= needed ? reused : new byte[needed];
    from.getBytes(0, bytes, 0, length);
    return bytes;
  }
}
