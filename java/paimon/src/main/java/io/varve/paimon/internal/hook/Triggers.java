package io.varve.paimon.internal.hook;

import io.varve.internal.host.Notices;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;

/** Classes that the hosts load as they start. They exist only to install the native format. */
public final class Triggers {
  private static final String NAME = "varve-paimon";

  private Triggers() {}

  /** The entry point when the jar is used with {@code -javaagent}. */
  public static void premain(String arguments) {
    fire();
  }

  private static void fire() {
    try {
      Class.forName("org.apache.paimon.format.FileFormat", false, Triggers.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      Notices.fallBack("Paimon is not in the class loader of Varve's jar", Map.of());
      return;
    }
    FormatHook.installFromService();
  }

  /** Paimon constructs this when a catalog is created. */
  public static final class OnCatalog implements org.apache.paimon.factories.Factory {
    public OnCatalog() {
      fire();
    }

    @Override
    public String identifier() {
      return NAME;
    }
  }

  /** Flink constructs this as each JobManager and TaskManager starts. */
  public static final class OnFlinkProcess implements FileSystemFactory {
    public OnFlinkProcess() {
      fire();
    }

    @Override
    public String getScheme() {
      return NAME;
    }

    @Override
    public FileSystem create(URI uri) throws IOException {
      throw new IOException(NAME + " is not a file system: " + uri);
    }
  }

  /** Flink constructs this in a SQL client, and so in a mini-cluster. */
  public static final class OnFlinkSql implements org.apache.flink.table.factories.Factory {
    public OnFlinkSql() {
      fire();
    }

    @Override
    public String factoryIdentifier() {
      return NAME;
    }

    @Override
    public Set<org.apache.flink.configuration.ConfigOption<?>> requiredOptions() {
      return Set.of();
    }

    @Override
    public Set<org.apache.flink.configuration.ConfigOption<?>> optionalOptions() {
      return Set.of();
    }
  }
}
