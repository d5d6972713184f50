package io.varve.spark.internal.formats.iceberg;

import io.varve.internal.host.Unchecked;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ScanTaskGroup;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWriterFactory;
import org.apache.spark.sql.types.StructType;

/**
 * All that Varve reaches by reflection in Iceberg's Spark classes, which are not public. The gate
 * asks what is {@link #missing}, so no call here fails in the middle of a query.
 */
final class IcebergMembers {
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

  private static final String WRITE = "SparkWrite";
  private static final Getter<?> OWNER =
      field(WRITE + "$BaseStreamingWrite", Write.class, "this$0");
  private static final Getter<Table> WRITE_TABLE = field(WRITE, Table.class, "table");
  private static final Getter<FileFormat> WRITE_FORMAT = field(WRITE, FileFormat.class, "format");
  private static final Getter<Schema> WRITE_SCHEMA = field(WRITE, Schema.class, "writeSchema");
  private static final Getter<?> WRITE_PROPERTIES = field(WRITE, Map.class, "writeProperties");

  private static final String FACTORY = WRITE + "$WriterFactory";
  private static final Getter<?> BROADCAST = field(FACTORY, Broadcast.class, "tableBroadcast");
  private static final Getter<Schema> SCHEMA = field(FACTORY, Schema.class, "writeSchema");
  private static final Getter<?> PROPERTIES = field(FACTORY, Map.class, "writeProperties");
  private static final Getter<StructType> ROW_TYPE = field(FACTORY, StructType.class, "dsSchema");
  private static final Getter<String> QUERY_ID = field(FACTORY, String.class, "queryId");
  private static final Getter<Integer> SPEC_ID = field(FACTORY, Integer.class, "outputSpecId");
  private static final Getter<Integer> SORT_ORDER_ID = field(FACTORY, Integer.class, "sortOrderId");
  private static final Getter<Long> TARGET_BYTES = field(FACTORY, Long.class, "targetFileSize");
  private static final Getter<Boolean> FANS_OUT = field(FACTORY, Boolean.class, "useFanoutWriter");

  // Spark hides a stream's factory inside one of its own.
  private static final String MICRO_BATCH = MicroBatchWriterFactory.class.getName();
  private static final Getter<Long> EPOCH = field(MICRO_BATCH, Long.class, "epochId");
  private static final Getter<Serializable> STREAM_FACTORY =
      field(MICRO_BATCH, Serializable.class, "streamingWriterFactory");

  private static final Getter<?> NEW_LINEAGE =
      constructor("ExtractRowLineage", Function.class, Schema.class);
  private static final Getter<WriterCommitMessage> NEW_COMMIT =
      constructor(WRITE + "$TaskCommit", WriterCommitMessage.class, DataFile[].class);

  /** What a write makes. {@code properties} are those that it sets over the table's. */
  record Target(Table table, FileFormat format, Schema schema, Map<String, String> properties) {}

  /** What Iceberg gives each task's writer. */
  record Writers(
      Target target,
      StructType rowType,
      String queryId,
      int specId,
      int sortOrderId,
      long targetBytes,
      boolean fansOut) {}

  private interface Access {
    Object of(Object target) throws ReflectiveOperationException;
  }

  private record Getter<T>(Class<T> type, Access access) {
    T get(Object target) {
      try {
        return type.cast(access.of(target));
      } catch (InvocationTargetException e) {
        throw Unchecked.rethrow(e.getCause());
      } catch (ReflectiveOperationException e) {
        throw new LinkageError(e.getMessage(), e);
      }
    }
  }

  private IcebergMembers() {}

  static List<String> missing() {
    return List.copyOf(MISSING);
  }

  static Table table(Scan scan) {
    return (isChangelog(scan) ? CHANGELOG_TABLE : TABLE).get(scan);
  }

  static Table table(InputPartition partition) {
    return PARTITION_TABLE.get(partition);
  }

  static Schema projection(Scan scan) {
    return (isChangelog(scan) ? CHANGELOG_PROJECTION : PROJECTION).get(scan);
  }

  /** Plans the scan, unless it has been planned. */
  static Stream<ScanTaskGroup<?>> taskGroups(Scan scan) {
    List<?> groups = (List<?>) (isChangelog(scan) ? CHANGELOG_GROUPS : GROUPS).get(scan);
    return groups.stream().map(group -> (ScanTaskGroup<?>) group);
  }

  /** What plans the scan of an ordinary query. Empty for any other, and for an empty table. */
  static Optional<org.apache.iceberg.Scan<?, ?, ?>> planner(Scan scan) {
    return scan.getClass().getName().equals(PACKAGE + "SparkBatchQueryScan")
        ? Optional.ofNullable((org.apache.iceberg.Scan<?, ?, ?>) PLANNER.get(scan))
        : Optional.empty();
  }

  static ScanTaskGroup<?> taskGroup(InputPartition partition) {
    return (ScanTaskGroup<?>) GROUP.get(partition);
  }

  static FileIO io(InputPartition partition) {
    return IO.get(partition);
  }

  static boolean cachesDeletes(InputPartition partition) {
    return CACHES_DELETES.get(partition);
  }

  static boolean isCaseSensitive(InputPartition partition) {
    return CASE_SENSITIVE.get(partition);
  }

  /** Returns nothing for a write of anything but whole rows, such as one of deletes. */
  static Optional<Target> target(Object write) {
    boolean streams = classOf(WRITE + "$BaseStreamingWrite").orElseThrow().isInstance(write);
    return Optional.<Object>of(streams ? OWNER.get(write) : write)
        .filter(classOf(WRITE).orElseThrow()::isInstance)
        .map(
            own ->
                new Target(
                    WRITE_TABLE.get(own),
                    WRITE_FORMAT.get(own),
                    WRITE_SCHEMA.get(own),
                    cast(WRITE_PROPERTIES.get(own))));
  }

  static long epochOf(MicroBatchWriterFactory stream) {
    return EPOCH.get(stream);
  }

  static Serializable factoryIn(MicroBatchWriterFactory stream) {
    return STREAM_FACTORY.get(stream);
  }

  /** {@code factory} must belong to a write of Parquet. */
  static Writers writers(Object factory) {
    Broadcast<Table> table = cast(BROADCAST.get(factory));
    return new Writers(
        new Target(
            table.value(), FileFormat.PARQUET, SCHEMA.get(factory), cast(PROPERTIES.get(factory))),
        ROW_TYPE.get(factory),
        QUERY_ID.get(factory),
        SPEC_ID.get(factory),
        SORT_ORDER_ID.get(factory),
        TARGET_BYTES.get(factory),
        FANS_OUT.get(factory));
  }

  /** Gives the columns of row lineage that a row's metadata has, or null if the schema has none. */
  static Function<InternalRow, InternalRow> lineageOfMetadata(Schema schema) {
    return cast(NEW_LINEAGE.get(schema));
  }

  static WriterCommitMessage commitMessage(List<DataFile> files) {
    return NEW_COMMIT.get(files.toArray(DataFile[]::new));
  }

  // Reflection can't check the arguments of a generic type.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T cast(Object value) {
    return (T) value;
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
          && type.isAssignableFrom(MethodType.methodType(field.getType()).wrap().returnType())
          && field.trySetAccessible()) {
        return new Getter<>(type, field::get);
      }
    }
    return absent(owner, type, names[0]);
  }

  private static <T> Getter<T> constructor(String owner, Class<T> type, Class<?> argument) {
    return classOf(owner).filter(type::isAssignableFrom).stream()
        .flatMap(found -> Stream.of(found.getDeclaredConstructors()))
        .filter(it -> List.of(it.getParameterTypes()).equals(List.of(argument)))
        .filter(Constructor::trySetAccessible)
        .findFirst()
        .map(it -> new Getter<>(type, value -> it.newInstance(new Object[] {value})))
        .orElseGet(() -> absent(owner, type, "<init>"));
  }

  private static <T> Getter<T> absent(String owner, Class<T> type, String name) {
    String member = fullName(owner) + "." + name;
    MISSING.add(member);
    return new Getter<>(
        type,
        target -> {
          throw new NoSuchMethodException(member);
        });
  }

  private static String fullName(String name) {
    return name.contains(".") ? name : PACKAGE + name;
  }

  private static Optional<Class<?>> classOf(String name) {
    try {
      return Optional.of(
          Class.forName(fullName(name), false, IcebergMembers.class.getClassLoader()));
    } catch (ClassNotFoundException e) {
      return Optional.empty();
    }
  }
}
