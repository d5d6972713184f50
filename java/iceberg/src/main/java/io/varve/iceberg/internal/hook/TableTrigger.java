package io.varve.iceberg.internal.hook;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.Factory;

/**
 * Installs Varve in Flink SQL. It poses as a table factory only because Flink SQL constructs those
 * services, even when it runs a job in its own JVM.
 */
public final class TableTrigger implements Factory {
  public TableTrigger() {
    FormatHook.installFromService();
  }

  @Override
  public String factoryIdentifier() {
    return "varve-iceberg";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }
}
