package io.varve.cli.console;

import java.util.Optional;

/** A failure that is shown as one line and a hint, with no stack trace. */
public final class CommandException extends RuntimeException {
  public static final int FAILED = 1;
  public static final int MISUSED = 2;
  public static final int INTERRUPTED = 130;

  private static final long serialVersionUID = 1L;

  private final int status;
  private final String hint;

  /** Creates a failure with an exit status. {@code hint} and {@code cause} may be null. */
  public CommandException(int status, String message, String hint, Throwable cause) {
    super(message, cause);
    this.status = status;
    this.hint = hint;
  }

  /** The command line is wrong. */
  public static CommandException misuse(String message, String hint) {
    return new CommandException(MISUSED, message, hint, null);
  }

  /** The data or the table is not as the command needs it. */
  public static CommandException failure(String message, String hint) {
    return new CommandException(FAILED, message, hint, null);
  }

  public int status() {
    return status;
  }

  public Optional<String> hint() {
    return Optional.ofNullable(hint);
  }
}
