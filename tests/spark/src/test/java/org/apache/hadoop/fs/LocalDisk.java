package org.apache.hadoop.fs;

import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local files, without the {@code chmod} process that it starts for each of them. It is in
 * Hadoop's package since Varve reads only Hadoop's own file systems as local.
 */
public final class LocalDisk extends LocalFileSystem {
  public LocalDisk() {
    super(
        new RawLocalFileSystem() {
          @Override
          public void setPermission(Path file, FsPermission permission) {}
        });
  }
}
