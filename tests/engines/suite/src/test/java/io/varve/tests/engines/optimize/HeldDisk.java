package io.varve.tests.engines.optimize;

import io.varve.tests.support.ObservedDisk;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Local files whose calls pass through {@link Steps}. As in HDFS, a rename replaces no file. */
public final class HeldDisk extends ObservedDisk {
  /** The setting that is true for the command's files, and not for those of the other writer. */
  static final String WATCHED = "held.watched";

  // Hadoop makes the instances.
  static volatile Steps steps = new Steps();

  @Override
  protected void note(Call call, Path file) throws IOException {
    if (call != Call.WRITE && getConf().getBoolean(WATCHED, false)) {
      steps.note(call, file.toUri().getPath());
    }
  }

  @Override
  protected boolean renameReplaces() {
    return false;
  }
}
