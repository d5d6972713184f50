package io.varve.cli.table;

import io.varve.WrittenFile;
import io.varve.cli.console.CommandException;
import io.varve.cli.console.Failures;
import io.varve.cli.console.Interruption;
import java.io.IOException;
import java.util.List;

/**
 * The commit sequence that the table formats share. New data files are kept whenever the commit may
 * have taken effect.
 */
abstract class TableAppend implements Append {
  private final Target target;
  private boolean keepFiles;

  TableAppend(Target target) {
    this.target = target;
  }

  /** Closes the data files. */
  abstract List<WrittenFile> finish() throws IOException;

  /**
   * Commits the data files to the table. A {@link CommandException} means that the table is
   * unchanged.
   */
  abstract void publish() throws IOException;

  /** Deletes the data files. */
  abstract void abort() throws IOException;

  @Override
  public final List<WrittenFile> commit() throws IOException {
    List<WrittenFile> files = finish();
    Interruption.check();
    keepFiles = true;
    try {
      publish();
      return files;
    } catch (CommandException refused) {
      keepFiles = false;
      throw refused;
    } catch (IOException | RuntimeException e) {
      throw new CommandException(
          CommandException.FAILED,
          "It isn't known whether " + target + " took the commit: " + Failures.describe(e),
          "The new data files were kept. Look at the table before you run this again.",
          e);
    }
  }

  final CommandException refused(String reason, Throwable cause) {
    return new CommandException(
        CommandException.FAILED,
        target + " refused the commit: " + reason,
        "Nothing was committed.",
        cause);
  }

  final CommandException createdOtherwise() {
    return refused("it was created meanwhile, with other columns, partitions or keys", null);
  }

  @Override
  public final void close() throws IOException {
    if (keepFiles) {
      writer().close();
    } else {
      abort();
    }
  }
}
