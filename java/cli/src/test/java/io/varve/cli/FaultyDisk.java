package io.varve.cli;

import io.varve.tests.support.Faults;
import io.varve.tests.support.ObservedDisk;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Local files where one chosen call fails, whatever its file. */
public final class FaultyDisk extends ObservedDisk {
  // Hadoop makes the instances.
  static volatile Faults faults = new Faults(-1);

  @Override
  protected void note(Call call, Path file) throws IOException {
    faults.call();
  }
}
