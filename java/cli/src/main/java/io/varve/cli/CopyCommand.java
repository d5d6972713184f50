package io.varve.cli;

import io.varve.BadRowException;
import io.varve.ReadRequest;
import io.varve.VariantReader;
import io.varve.WrittenFile;
import io.varve.cli.console.CommandException;
import io.varve.cli.console.Console;
import io.varve.cli.console.Interruption;
import io.varve.cli.console.Progress;
import io.varve.cli.console.Text;
import io.varve.cli.load.LoadRules;
import io.varve.cli.query.Words;
import io.varve.cli.table.Append;
import io.varve.cli.table.Role;
import io.varve.cli.table.Shape;
import io.varve.cli.table.Target;
import io.varve.cli.table.Targets;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "copy",
    customSynopsis = "varve copy SOURCE TARGET [FLAGS]",
    description = {
      "Copy rows between formats, or shred them anew, in one commit.",
      "Variants stay binary, so dates, timestamps and decimals keep their types.",
      ""
    },
    sortOptions = false)
final class CopyCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "SOURCE",
      description = "iceberg:DIR, paimon:DIR or NAME.parquet.")
  String sourceName;

  @Parameters(
      index = "1",
      paramLabel = "TARGET",
      description = "A table to create or append to, or a new NAME.parquet.")
  String targetName;

  @Option(
      names = "--parse",
      paramLabel = "COLUMN",
      description = "Turn a column of JSON strings into a Variant column.")
  List<String> parse = new ArrayList<>();

  @Mixin WriteFlags write;

  @Mixin CatalogFlag catalog;

  @Option(
      names = "--target-catalog",
      paramLabel = "NAME.properties",
      description = "The target's catalog, where it is not the source's.")
  Path targetCatalog;

  private final Console console;

  CopyCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    List<String> jsonColumns = Words.items(parse);
    try (Target source = catalog.open(sourceName);
        Target target =
            Targets.open(targetName, targetCatalog == null ? catalog.file : targetCatalog)) {
      Shape copied = copyOf(source, jsonColumns, source.getClass() == target.getClass());
      Optional<Shape> existing = target.shape();
      if (existing.isPresent() && target.location().equals(source.location())) {
        throw CommandException.misuse(
            "The source and the target are the same",
            "To shred a table in place, use 'varve optimize'.");
      }
      Shape shape = existing.orElseGet(() -> write.define(copied));
      requireColumns(copied, target, shape);
      Summary summary;
      try (Append append = write.start(target, shape, existing.isPresent(), jsonColumns)) {
        summary = copy(source, append);
      }
      summary.print("Copied", target, console);
    }
    return 0;
  }

  /**
   * Derives the copy's definition from the source's. Partitions and the primary key are kept only
   * within one format, since they mean something else in another.
   */
  private static Shape copyOf(Target source, List<String> jsonColumns, boolean sameFormat)
      throws IOException {
    Shape shape = Targets.existing(source);
    for (String name : jsonColumns) {
      if (shape.column(name).filter(CopyCommand::holdsText).isEmpty()) {
        throw CommandException.misuse(
            "--parse names '" + name + "', which is not a column of strings", shape.listColumns());
      }
    }
    List<Column> columns =
        shape.columns().stream()
            .map(
                column ->
                    jsonColumns.contains(column.name())
                        ? Column.of(
                            column.name(), column.id(), ColumnType.Plain.VARIANT, column.nullable())
                        : column)
            .toList();
    Map<String, String> forLoads = new HashMap<>(shape.properties());
    forLoads.keySet().removeIf(key -> !LoadRules.isOwn(key));
    return sameFormat
        ? new Shape(columns, shape.partitionBy(), shape.primaryKey(), forLoads)
        : new Shape(columns, List.of(), List.of(), forLoads);
  }

  private void requireColumns(Shape source, Target target, Shape shape) {
    List<Column> unmet =
        Role.unmet(target, shape, source.columns().stream().map(Column::name).toList());
    if (!unmet.isEmpty()) {
      throw CommandException.misuse(
          "%s has no column %s, which in %s %s"
              .formatted(
                  sourceName,
                  unmet.get(0).name(),
                  target,
                  Role.of(unmet.get(0), shape).orElseThrow()),
          source.listColumns());
    }
  }

  private static boolean holdsText(Column column) {
    return column.type() == ColumnType.Plain.STRING || column.type() == ColumnType.Plain.BINARY;
  }

  private Summary copy(Target source, Append append) throws IOException {
    long rows = 0;
    try (Progress progress = new Progress(console);
        BufferAllocator allocator = new RootAllocator();
        VariantReader reader = source.read(ReadRequest.builder().build(), allocator)) {
      while (reader.loadNextBatch()) {
        Interruption.check();
        try {
          append.writer().write(reader.getVectorSchemaRoot());
        } catch (BadRowException e) {
          throw CommandException.failure(
              source + ", row " + Text.number(rows + e.row() + 1) + ": " + e.reason(),
              "Nothing was committed.");
        }
        rows += reader.getVectorSchemaRoot().getRowCount();
        progress.show(rows, Double.NaN);
      }
      List<WrittenFile> files = append.commit();
      return new Summary(rows, 0, files, progress.seconds());
    }
  }
}
