package io.varve.iceberg.internal.hook;

import java.io.IOException;
import java.net.URI;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;

/**
 * Installs Varve in a Flink cluster. It poses as a file system factory only because each JobManager
 * and TaskManager constructs those services as it starts.
 */
public final class ClusterTrigger implements FileSystemFactory {
  public ClusterTrigger() {
    FormatHook.installFromService();
  }

  @Override
  public String getScheme() {
    return "varve-iceberg";
  }

  @Override
  public FileSystem create(URI uri) throws IOException {
    throw new IOException(getScheme() + " is not a file system: " + uri);
  }
}
