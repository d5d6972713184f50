package io.varve.internal.storage;

import io.varve.RandomAccessInput;
import io.varve.ReadProfile;
import io.varve.ReadProfile.Counter;
import io.varve.internal.host.IoThreads;
import io.varve.internal.jni.Native;
import io.varve.internal.jni.Wire;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;

/** A file that native code reads ranges of. */
public abstract class Source implements Closeable {
  /** Opens a source on the machine that will read it. */
  public interface Opener {
    Source open(ReadAhead ahead) throws IOException;

    /** Whether opening it waits on a network, and so is worth doing early on another thread. */
    default boolean isRemote() {
      return false;
    }
  }

  /**
   * The kind of storage, which tells what a read costs. Native code chooses its byte ranges by it.
   */
  enum Storage {
    LOCAL,
    SERIAL,
    CONCURRENT
  }

  /**
   * Iceberg, Paimon and Spark put a UUID in the name of each data file, and never write that name
   * again.
   */
  private static final Pattern UUID_IN_NAME =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}[^/]*$");

  /**
   * A file that was modified this recently is not cached, since it could change again within one
   * tick of its storage's clock.
   */
  private static final long CLOCK_TICK_MILLIS = 2000;

  private final String name;
  private final long length;
  private final Storage storage;
  private final LongAdder requests = new LongAdder();
  private final LongAdder bytesRead = new LongAdder();
  private final LongAdder waitNanos = new LongAdder();
  // The file's key in the native caches, or null if the file could change unnoticed.
  private String identity;
  private long ownHits;

  /**
   * Creates a source. {@code modified} is the modification time in milliseconds. It is 0 if the
   * time is unknown, and null if nothing from the file may be cached.
   */
  Source(String name, long length, Storage storage, Long modified) {
    this.name = name;
    this.length = length;
    this.storage = storage;
    boolean settled =
        modified != null
            && (UUID_IN_NAME.matcher(name).find()
                || (modified > 0 && modified < System.currentTimeMillis() - CLOCK_TICK_MILLIS));
    this.identity = settled ? length + " " + modified + " " + name : null;
  }

  /** A local file, which is read with no copy on the heap. */
  public static Opener of(Path path) {
    return ahead -> new LocalFile(path);
  }

  /** A user's input, which never sees native memory. */
  public static Opener of(RandomAccessInput input) {
    return ahead -> RemoteSource.open(input, null, null, ahead);
  }

  /** Adds a version, such as an ETag, to the file's cache key. Call this before the first read. */
  public final Source identifiedAlsoBy(Object version) {
    identity = identity == null ? null : version + " " + identity;
    return this;
  }

  final String name() {
    return name;
  }

  public final long length() {
    return length;
  }

  /** Describes the file to native code, which caches the footer if the file has an identity. */
  public final Map<Object, Object> describe() {
    FooterCache.start();
    return Wire.object("name", name, "storage", storage, "identity", identity);
  }

  public final ReadProfile traffic() {
    return ReadProfile.of(
        Map.of(
            Counter.REQUESTS,
            requests.sum(),
            Counter.BYTES_READ,
            bytesRead.sum(),
            Counter.WAIT_NANOS,
            waitNanos.sum(),
            Counter.CACHE_HITS,
            -ownHits));
  }

  /**
   * Records that the footer was just decoded through this source. When its reader then finds the
   * footer in the cache, no work was saved, so that isn't counted as a hit.
   */
  public final void noteFooterDecoded() {
    ownHits = identity == null ? 0 : 1;
  }

  final void countRequest(long bytes) {
    requests.increment();
    bytesRead.add(bytes);
  }

  /** Called from native code, with every range that it is going to read, the most urgent first. */
  void announce(long[] startsAndEnds) {}

  /** Fills {@code target}, which is native memory and must not be kept. */
  protected abstract void fill(long position, ByteBuffer target) throws IOException;

  /**
   * Called from native code. A failure keeps its exception class, since hosts decide what to do by
   * the class.
   */
  final void read(long position, ByteBuffer target) throws IOException {
    long end = position + target.remaining();
    long started = System.nanoTime();
    try {
      fill(position, target);
      waitNanos.add(IoThreads.isIoThread() ? 0 : System.nanoTime() - started);
    } catch (EOFException e) {
      EOFException named =
          new EOFException(name() + " ends before byte " + end + ". It is cut short");
      named.initCause(e);
      throw named;
    } catch (IOException | RuntimeException e) {
      if (!String.valueOf(e.getMessage()).contains(name())) {
        e.addSuppressed(new WhileReading(name()));
      }
      throw e;
    }
  }

  /** A suppressed exception that adds the file's name to a failure whose message lacks it. */
  public static final class WhileReading extends Exception {
    private static final long serialVersionUID = 1L;

    private WhileReading(String file) {
      super("while reading " + file, null, false, false);
    }
  }

  /** Native code is told the cache's size once, before the first file. */
  private static final class FooterCache {
    static {
      Native.command(
          "cacheFooters",
          Math.max(0, Long.getLong("varve.footer-cache-bytes", 64 << 20)),
          Boolean.class);
    }

    static void start() {}
  }
}
