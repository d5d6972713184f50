package io.varve.tests.spark;

import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's local files, without the {@code chmod} process that it starts for each of them. */
public final class LocalDisk extends LocalFileSystem {
  public LocalDisk() {
    super(
        new RawLocalFileSystem() {
          @Override
          public void setPermission(Path file, FsPermission permission) {}
        });
  }
}
