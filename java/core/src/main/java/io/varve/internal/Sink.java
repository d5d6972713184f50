package io.varve.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;

/** Where a native writer's bytes go. The stream never sees native memory. */
final class Sink {
  private static final int MAX_CHUNK = 256 << 10;

  private final OutputStream out;

  Sink(OutputStream out) {
    this.out = Objects.requireNonNull(out, "out");
  }

  // Called from native code.
  void write(ByteBuffer bytes) throws IOException {
    byte[] chunk = new byte[Math.min(bytes.remaining(), MAX_CHUNK)];
    while (bytes.hasRemaining()) {
      int length = Math.min(bytes.remaining(), chunk.length);
      bytes.get(chunk, 0, length);
      out.write(chunk, 0, length);
    }
  }
}
