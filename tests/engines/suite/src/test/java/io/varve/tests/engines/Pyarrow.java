package io.varve.tests.engines;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.internal.batch.Kernels;
import io.varve.internal.model.Input;
import io.varve.tests.stock.Differences;
import io.varve.tests.stock.ExpectedRows;
import io.varve.tests.stock.RowQuery;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.commons.io.file.PathUtils;

/** Reads a folder of Parquet files with pyarrow. */
final class Pyarrow {
  private Pyarrow() {}

  /** Tells of the first rows of a query that differ from a file of {@link ExpectedRows}. */
  static List<String> differences(RowQuery query, Path expected, BufferAllocator allocator)
      throws IOException, InterruptedException {
    Path streams = Files.createTempDirectory(expected.getParent(), "pyarrow");
    List<String> command =
        new ArrayList<>(
            List.of(
                Workload.ROOT.resolve("tests/writers/run").toString(),
                "to_arrow.py",
                query.source(),
                streams.toString()));
    if (query.where() != null) {
      command.add(query.where().column());
      Stream.ofNullable(query.where().value()).forEach(command::add);
    }
    Process python = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(python.getInputStream().readAllBytes(), UTF_8);
    if (python.waitFor() != 0) {
      return List.of(output);
    }
    Differences differences = new ExpectedRows(expected).differences(query);
    try (Stream<Path> files = Files.list(streams)) {
      for (Path file : files.toList()) {
        try (ArrowStreamReader reader =
            new ArrowStreamReader(Files.newInputStream(file), allocator)) {
          while (reader.loadNextBatch()) {
            compare(reader.getVectorSchemaRoot(), query.columns(), differences);
          }
        }
      }
    }
    PathUtils.deleteDirectory(streams);
    return differences.list();
  }

  /** pyarrow gives a Variant's leaves as they are stored, so Varve puts those together. */
  private static void compare(
      VectorSchemaRoot batch, List<String> columns, Differences differences) {
    try (FieldVector payload =
        Kernels.encode(
            batch.getVector("payload"), new Kernels.Encode(Input.BINARY, false, false, false))) {
      for (int row = 0; row < batch.getRowCount(); row++) {
        List<Object> cells = new ArrayList<>();
        for (String name : columns) {
          cells.add(
              name.equals("payload")
                  ? ArrowValues.variant(payload, row)
                  : ArrowValues.nested(batch.getVector(name), row));
        }
        differences.see(cells);
      }
    }
  }
}
