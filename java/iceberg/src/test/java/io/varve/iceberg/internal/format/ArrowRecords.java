package io.varve.iceberg.internal.format;

import io.varve.BatchWriter;
import io.varve.iceberg.internal.types.RecordAdapter;
import io.varve.internal.batch.RowBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;

/** Moves a test's records into Arrow batches and out of them. */
public final class ArrowRecords {
  private ArrowRecords() {}

  public static void write(BatchWriter writer, Schema schema, List<Record> records)
      throws IOException {
    try (RowBuffer buffer = new RecordAdapter().buffer(schema, null)) {
      records.forEach(buffer::add);
      writer.write(buffer.batch());
    }
  }

  /** Reads batches whose columns are the schema's, and closes the reader. */
  public static List<Record> read(ArrowReader reader, Schema schema) throws IOException {
    try (reader) {
      VectorSchemaRoot batch = reader.getVectorSchemaRoot();
      IntFunction<Record> rows =
          new RowPlan<>(new RecordAdapter(), schema, Map.of(), false).rows(batch.getFieldVectors());
      List<Record> records = new ArrayList<>();
      while (reader.loadNextBatch()) {
        IntStream.range(0, batch.getRowCount()).mapToObj(rows).forEach(records::add);
      }
      return records;
    }
  }
}
