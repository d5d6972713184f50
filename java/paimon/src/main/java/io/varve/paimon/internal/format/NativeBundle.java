package io.varve.paimon.internal.format;

import io.varve.WrittenFile;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import java.io.IOException;
import org.apache.paimon.io.BundleRecords;

/** Rows that Paimon's writer passes to a native file without looking at them. */
public interface NativeBundle extends BundleRecords {
  /** What makes a file's bundles. The first bundle of a file speaks for them all. */
  interface Sender {
    /** A sender whose options come through a {@link WriteSession}. */
    Sender OF_SESSION = new Sender() {};

    /** Says in what form the columns arrive. */
    default void configure(WriteSpec spec) {}

    default void finished(WrittenFile file) {}
  }

  Sender sender();

  void writeTo(NativeWriter writer) throws IOException;

  /** Whether Paimon has counted every row in the file, once this bundle is written. */
  default boolean isCounted() {
    return true;
  }
}
