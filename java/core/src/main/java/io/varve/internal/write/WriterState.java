package io.varve.internal.write;

import java.util.Locale;

/**
 * Tracks whether a table's writer is open, failed, finished or aborted. It is guarded by that
 * writer's lock.
 */
public final class WriterState {
  private enum State {
    OPEN,
    FAILED,
    FINISHED,
    ABORTED
  }

  private State state = State.OPEN;

  public WriterState() {}

  /**
   * Starts an operation. The writer counts as failed until {@link #stayOpen} or {@link #finish}
   * records that the operation succeeded.
   */
  public void begin() {
    if (state != State.OPEN) {
      throw new IllegalStateException("The writer has " + state.name().toLowerCase(Locale.ROOT));
    }
    state = State.FAILED;
  }

  public void stayOpen() {
    state = State.OPEN;
  }

  public void finish() {
    state = State.FINISHED;
  }

  public void abort() {
    state = State.ABORTED;
  }

  public boolean isFinished() {
    return state == State.FINISHED;
  }
}
