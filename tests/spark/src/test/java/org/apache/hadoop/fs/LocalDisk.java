package org.apache.hadoop.fs;

import io.varve.tests.support.ObservedDisk;

/**
 * Hadoop's local files, without the {@code chmod} process that it starts for each of them. It is in
 * Hadoop's package since Varve reads only Hadoop's own file systems as local.
 */
public final class LocalDisk extends LocalFileSystem {
  public LocalDisk() {
    super(new ObservedDisk());
  }
}
