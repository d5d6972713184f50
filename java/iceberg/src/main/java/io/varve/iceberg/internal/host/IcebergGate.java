package io.varve.iceberg.internal.host;

import io.varve.internal.host.Gate;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.IcebergBuild;

/** The versions of Iceberg, and of Flink beside it, that Varve can run in. */
public final class IcebergGate {
  private static final String FLINK_ROWS = "io.varve.iceberg.internal.flink.RowDataAdapter";

  public static final Gate RECORDS =
      of(
          List.of(
              "io.varve.iceberg.internal.hook.ModelHook",
              "io.varve.iceberg.internal.types.RecordAdapter"),
          name -> name.startsWith("io.varve.iceberg.") && !name.endsWith("OfHadoop"),
          List::of);

  public static final Gate FLINK =
      new Gate(
          "Flink",
          "2.1 and later",
          () ->
              Class.forName("org.apache.flink.table.data.RowData")
                  .getPackage()
                  .getImplementationVersion(),
          List.of(FLINK_ROWS),
          name -> name.startsWith("io.varve.iceberg.internal.flink."),
          () -> IcebergInternals.missingForFlink());

  private IcebergGate() {}

  /** A gate for an engine's own classes that call Iceberg. */
  public static Gate of(
      List<String> roots, Predicate<String> follow, Callable<List<String>> reflected) {
    return new Gate(
        "Iceberg",
        "1.11 and 1.12",
        IcebergBuild::version,
        roots,
        follow,
        () ->
            Stream.concat(IcebergInternals.missing().stream(), reflected.call().stream()).toList());
  }
}
