package io.varve.internal.write;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * The callbacks of a native writer: the output stream and the engine's JSON parser. Bytes are
 * copied to the heap first, so the stream never sees native memory.
 */
final class Sink {
  private static final int MAX_CHUNK = 256 << 10;

  private final OutputStream out;
  // Null unless the writer was opened with one.
  private final HostParser parser;

  Sink(OutputStream out, HostParser parser) {
    this.parser = parser;
    this.out = Objects.requireNonNull(out, "out");
  }

  /**
   * Called from native code. Returns the metadata's length, the metadata and the value in one
   * array, which is empty for a null result.
   */
  byte[] parse(byte[] text) {
    HostParser.Parsed parsed = parser.parse(text);
    if (parsed == null) {
      return new byte[0];
    }
    return ByteBuffer.allocate(Integer.BYTES + parsed.metadata().length + parsed.value().length)
        .putInt(parsed.metadata().length)
        .put(parsed.metadata())
        .put(parsed.value())
        .array();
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
