package io.varve.iceberg.internal.format;

import io.varve.internal.host.Gate;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.types.Type;

/** The versions of Iceberg, and of Flink beside it, that Varve can run in. */
public final class IcebergGate {
  private static final String FLINK_ROWS = "io.varve.iceberg.internal.flink.RowDataAdapter";

  public static final Gate RECORDS =
      of(
          List.of(
              "io.varve.iceberg.internal.format.ModelHook",
              "io.varve.iceberg.internal.format.RecordAdapter"),
          name -> name.startsWith("io.varve.iceberg.") && !name.endsWith("OfHadoop"));

  public static final Gate FLINK =
      new Gate(
              "Flink",
              "2.1 and later",
              () ->
                  Class.forName("org.apache.flink.table.data.RowData")
                      .getPackage()
                      .getImplementationVersion(),
              List.of(FLINK_ROWS),
              name -> name.startsWith("io.varve.iceberg.internal.flink."))
          .withReflection(
              () -> {
                flinkTypeConverter();
                return List.of();
              });

  private IcebergGate() {}

  /**
   * Finds Iceberg's converter to Flink's types by reflection, since each version of Flink has its
   * own build of Iceberg's connector.
   */
  public static Method flinkTypeConverter() throws ReflectiveOperationException {
    return Class.forName("org.apache.iceberg.flink.FlinkSchemaUtil")
        .getMethod("convert", Type.class);
  }

  /** A gate for an engine's own classes that call Iceberg. */
  public static Gate of(List<String> roots, Predicate<String> follow) {
    return new Gate("Iceberg", "1.11 and 1.12", IcebergBuild::version, roots, follow);
  }
}
