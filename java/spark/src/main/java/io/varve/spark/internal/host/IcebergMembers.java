package io.varve.spark.internal.host;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.ScanTaskGroup;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Scan;

/**
 * All that Varve reaches by reflection in Iceberg's Spark classes, which are not public. The gate
 * asks what is {@link #missing}, so no call here fails in the middle of a query.
 */
public final class IcebergMembers {
  private static final String PACKAGE = "org.apache.iceberg.spark.source.";
  private static final List<String> MISSING = new ArrayList<>();

  // Iceberg's runtimes for Spark 4.0 and 4.1 have different names for the projection.
  private static final Getter<Table> TABLE = method("SparkScan", Table.class, "table");
  private static final Getter<?> GROUPS = method("SparkScan", List.class, "taskGroups");
  private static final Getter<Schema> PROJECTION =
      method("SparkScan", Schema.class, "projection", "expectedSchema");
  private static final Getter<?> PLANNER =
      method("SparkPartitioningAwareScan", org.apache.iceberg.Scan.class, "scan");

  private static final String CHANGELOG = "SparkChangelogScan";
  private static final Getter<Table> CHANGELOG_TABLE = field(CHANGELOG, Table.class, "table");
  private static final Getter<?> CHANGELOG_GROUPS = method(CHANGELOG, List.class, "taskGroups");
  private static final Getter<Schema> CHANGELOG_PROJECTION =
      field(CHANGELOG, Schema.class, "projection", "expectedSchema");

  private static final String PARTITION = "SparkInputPartition";
  private static final Getter<?> GROUP = method(PARTITION, ScanTaskGroup.class, "taskGroup");
  private static final Getter<Table> PARTITION_TABLE = method(PARTITION, Table.class, "table");
  private static final Getter<FileIO> IO = method(PARTITION, FileIO.class, "io");
  private static final Getter<Boolean> CACHES_DELETES =
      method(PARTITION, Boolean.class, "cacheDeleteFilesOnExecutors");
  private static final Getter<Boolean> CASE_SENSITIVE =
      method(PARTITION, Boolean.class, "isCaseSensitive");

  private interface Access {
    Object of(Object target) throws ReflectiveOperationException;
  }

  private record Getter<T>(Class<T> type, Access access) {
    T get(Object target) {
      try {
        return type.cast(access.of(target));
      } catch (InvocationTargetException e) {
        throw Tasks.rethrow(e.getCause());
      } catch (ReflectiveOperationException e) {
        throw new LinkageError(e.getMessage(), e);
      }
    }
  }

  private IcebergMembers() {}

  static List<String> missing() {
    return List.copyOf(MISSING);
  }

  public static Table table(Scan scan) {
    return (isChangelog(scan) ? CHANGELOG_TABLE : TABLE).get(scan);
  }

  public static Table table(InputPartition partition) {
    return PARTITION_TABLE.get(partition);
  }

  public static Schema projection(Scan scan) {
    return (isChangelog(scan) ? CHANGELOG_PROJECTION : PROJECTION).get(scan);
  }

  /** Plans the scan, unless it has been planned. */
  public static Stream<ScanTaskGroup<?>> taskGroups(Scan scan) {
    List<?> groups = (List<?>) (isChangelog(scan) ? CHANGELOG_GROUPS : GROUPS).get(scan);
    return groups.stream().map(group -> (ScanTaskGroup<?>) group);
  }

  /** What plans the scan of an ordinary query. Empty for any other, and for an empty table. */
  public static Optional<org.apache.iceberg.Scan<?, ?, ?>> planner(Scan scan) {
    return scan.getClass().getName().equals(PACKAGE + "SparkBatchQueryScan")
        ? Optional.ofNullable((org.apache.iceberg.Scan<?, ?, ?>) PLANNER.get(scan))
        : Optional.empty();
  }

  public static ScanTaskGroup<?> taskGroup(InputPartition partition) {
    return (ScanTaskGroup<?>) GROUP.get(partition);
  }

  public static FileIO io(InputPartition partition) {
    return IO.get(partition);
  }

  public static boolean cachesDeletes(InputPartition partition) {
    return CACHES_DELETES.get(partition);
  }

  public static boolean isCaseSensitive(InputPartition partition) {
    return CASE_SENSITIVE.get(partition);
  }

  private static boolean isChangelog(Scan scan) {
    return scan.getClass().getName().equals(PACKAGE + CHANGELOG);
  }

  private static <T> Getter<T> method(String owner, Class<T> type, String... names) {
    for (Method method : classOf(owner).map(Class::getDeclaredMethods).orElse(new Method[0])) {
      Class<?> boxed = MethodType.methodType(method.getReturnType()).wrap().returnType();
      if (List.of(names).contains(method.getName())
          && method.getParameterCount() == 0
          && type.isAssignableFrom(boxed)
          && method.trySetAccessible()) {
        return new Getter<>(type, method::invoke);
      }
    }
    return absent(owner, type, names[0]);
  }

  private static <T> Getter<T> field(String owner, Class<T> type, String... names) {
    for (Field field : classOf(owner).map(Class::getDeclaredFields).orElse(new Field[0])) {
      if (List.of(names).contains(field.getName())
          && type.isAssignableFrom(field.getType())
          && field.trySetAccessible()) {
        return new Getter<>(type, field::get);
      }
    }
    return absent(owner, type, names[0]);
  }

  private static <T> Getter<T> absent(String owner, Class<T> type, String name) {
    String member = PACKAGE + owner + "." + name;
    MISSING.add(member);
    return new Getter<>(
        type,
        target -> {
          throw new NoSuchMethodException(member);
        });
  }

  private static Optional<Class<?>> classOf(String name) {
    try {
      return Optional.of(
          Class.forName(PACKAGE + name, false, IcebergMembers.class.getClassLoader()));
    } catch (ClassNotFoundException e) {
      return Optional.empty();
    }
  }
}
