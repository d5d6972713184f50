package io.varve.cli.table;

import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's configuration, through which Iceberg reaches files where no other FileIO is set. */
final class HadoopSettings {
  private static final String PREFIX = "hadoop.";

  private HadoopSettings() {}

  /** Returns the configuration for a local folder, which needs none of Hadoop's XML files. */
  static Configuration local() {
    return withLocalFiles(new Configuration(false));
  }

  /**
   * Returns the configuration from Hadoop's XML files on the class path, plus a catalog's {@code
   * hadoop.*} properties.
   */
  static Configuration of(Map<String, String> catalog) {
    Configuration settings = withLocalFiles(new Configuration());
    catalog.forEach(
        (key, value) -> {
          if (key.startsWith(PREFIX)) {
            settings.set(key.substring(PREFIX.length()), value);
          }
        });
    return settings;
  }

  private static Configuration withLocalFiles(Configuration settings) {
    settings.set("fs.file.impl", LocalFiles.class.getName());
    // Hadoop's file system cache looks up the current user in a way that Java 23 and later refuse.
    settings.setBoolean("fs.file.impl.disable.cache", true);
    return settings;
  }

  /** Writes no .crc files, but still moves and deletes those that other programs wrote. */
  static final class LocalFiles extends LocalFileSystem {
    LocalFiles() {
      super(new WithoutChmod());
    }

    @Override
    public void initialize(URI name, Configuration settings) throws IOException {
      super.initialize(name, settings);
      setWriteChecksum(false);
      setVerifyChecksum(false);
    }
  }

  /** Leaves permissions to the umask. Hadoop would start a chmod process for each file. */
  private static final class WithoutChmod extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {}
  }
}
