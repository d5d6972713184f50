package io.varve;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file in memory that counts its reads, and can fail one of them. */
final class MemoryInput implements RandomAccessInput {
  final IOException failure = new IOException("the read failed");
  int reads;
  boolean closed;
  private final byte[] bytes;
  private final int failingRead;

  MemoryInput(Path file, int failingRead) throws IOException {
    this.bytes = Files.readAllBytes(file);
    this.failingRead = failingRead;
  }

  @Override
  public long length() {
    return bytes.length;
  }

  @Override
  public void readFully(long position, byte[] buffer, int length) throws IOException {
    if (reads++ == failingRead) {
      throw failure;
    }
    System.arraycopy(bytes, (int) position, buffer, 0, length);
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public void close() {
    closed = true;
  }
}
