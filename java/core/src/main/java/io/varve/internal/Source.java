package io.varve.internal;

import io.varve.RandomAccessInput;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A file that native code reads ranges of. */
public abstract class Source implements Closeable {
  /** Opens a source on the thread, and the machine, that will read it. */
  public interface Opener {
    Source open() throws IOException;
  }

  private static final int SEQUENTIAL_PIECE_BYTES = 128 << 10;

  private Source() {}

  abstract String name();

  abstract long length() throws IOException;

  /** Whether a small read costs so little that pages needn't be fetched ahead. */
  abstract boolean isLocal();

  /** Fills {@code target}, which is native memory. Called from native code. */
  abstract void read(long position, ByteBuffer target) throws IOException;

  /** Reads a local file with no copy on the heap. */
  public static Source of(Path path) throws IOException {
    FileChannel channel = FileChannel.open(path);
    return new Source() {
      @Override
      String name() {
        return path.toString();
      }

      @Override
      boolean isLocal() {
        return true;
      }

      @Override
      long length() throws IOException {
        return channel.size();
      }

      @Override
      void read(long position, ByteBuffer target) throws IOException {
        while (target.hasRemaining()) {
          if (channel.read(target, position + target.position()) < 0) {
            throw new EOFException(path + " ends at byte " + (position + target.position()));
          }
        }
      }

      @Override
      public void close() throws IOException {
        channel.close();
      }
    };
  }

  /** Reads through the heap, so that the host never sees native memory. A range is one read. */
  public static Source of(RandomAccessInput input) {
    return of(input, Integer.MAX_VALUE, false);
  }

  /** For a stream that goes on where it stopped at no cost, and so can be read in small pieces. */
  public static Source ofSequential(RandomAccessInput input) {
    return of(input, SEQUENTIAL_PIECE_BYTES, input.name().matches("(file:)?/.*"));
  }

  private static Source of(RandomAccessInput input, int pieceBytes, boolean local) {
    return new Source() {
      private byte[] kept = new byte[0];

      @Override
      boolean isLocal() {
        return local;
      }

      @Override
      String name() {
        return input.name();
      }

      @Override
      long length() throws IOException {
        return input.length();
      }

      @Override
      void read(long position, ByteBuffer target) throws IOException {
        int size = Math.min(target.remaining(), pieceBytes);
        byte[] piece = size <= kept.length ? kept : new byte[size];
        if (size <= SEQUENTIAL_PIECE_BYTES) {
          kept = piece;
        }
        while (target.hasRemaining()) {
          int length = Math.min(target.remaining(), piece.length);
          input.readFully(position + target.position(), piece, length);
          target.put(piece, 0, length);
        }
      }

      @Override
      public void close() throws IOException {
        input.close();
      }
    };
  }
}
