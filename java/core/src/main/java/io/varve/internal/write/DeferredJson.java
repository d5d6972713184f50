package io.varve.internal.write;

import io.varve.internal.host.Activity;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Lets an engine pass JSON text in place of a Variant through a table format's rows, to a native
 * writer on the same thread. The text is then parsed straight into the file's leaves.
 *
 * <p>The text travels as a Variant string with a {@link #metadata} that no valid Variant can have.
 * Only Varve's writer recognizes that, so the engine must parse the text itself unless {@link
 * #isAccepted}.
 *
 * <p>The engine makes its offer at the point between its rows and the single write that consumes
 * them. A writer that is opened while a row is being computed, for example by a user's function,
 * therefore belongs to another write, and can neither accept nor refuse the offer.
 */
public final class DeferredJson {
  /**
   * The engine's own parser, which decides the outcome for a text that the native parser rejects.
   */
  public interface Parser extends Serializable {
    /** Parses one text. A null result makes the row's column null. */
    Parsed parse(byte[] text);
  }

  /** The two parts of a Variant. */
  public record Parsed(byte[] metadata, byte[] value) {}

  private enum State {
    OFFERED,
    ACCEPTED,
    REFUSED
  }

  private static final ThreadLocal<DeferredJson> OF_THREAD = new ThreadLocal<>();

  private final Parser parser;
  private State state = State.OFFERED;
  private boolean makingRow;

  private DeferredJson(Parser parser) {
    this.parser = parser;
  }

  /** Offers texts to the writers that this thread opens, until {@link #withdraw}. */
  public static DeferredJson offer(Parser parser) {
    DeferredJson offer = new DeferredJson(parser);
    OF_THREAD.set(offer);
    return offer;
  }

  public static void withdraw() {
    OF_THREAD.remove();
  }

  /** The engine sets this while it computes a row. */
  public void setMakingRow(boolean making) {
    makingRow = making;
  }

  /**
   * Accepts the thread's offer, if there is one. Call this for a native writer that stores every
   * row it is given.
   */
  public static void accept(WriteSpec spec) {
    DeferredJson offer = forWriter();
    if (offer != null) {
      spec.deferredJson = true;
      offer.state = offer.state == State.REFUSED ? State.REFUSED : State.ACCEPTED;
    }
  }

  /**
   * Refuses the thread's offer. Call this for any writer that can't accept it, since the task's
   * rows might go to that writer.
   */
  public static void refuse() {
    DeferredJson offer = forWriter();
    if (offer != null) {
      offer.state = State.REFUSED;
    }
  }

  private static DeferredJson forWriter() {
    DeferredJson offer = OF_THREAD.get();
    return offer == null || offer.makingRow ? null : offer;
  }

  public static boolean isAccepted() {
    DeferredJson offer = OF_THREAD.get();
    return offer != null && offer.state == State.ACCEPTED;
  }

  /** Returns the metadata that marks deferred JSON: a version byte with no dictionary after it. */
  public static byte[] metadata() {
    return new byte[] {1};
  }

  /**
   * Allocates a Variant long string, whose last {@code length} bytes the caller fills with the
   * text.
   */
  public static byte[] value(int length) {
    Activity.TEXTS_DEFERRED.increment();
    byte longString = 16 << 2;
    return ByteBuffer.allocate(5 + length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(longString)
        .putInt(length)
        .array();
  }

  /** The parser of this thread's offer, or null if there is no offer. */
  static Parser parser() {
    DeferredJson offer = OF_THREAD.get();
    return offer == null ? null : offer.parser;
  }
}
