package io.varve.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.ReadRequest;
import io.varve.VariantReader;
import io.varve.WriteOptions;
import io.varve.WrittenFile;
import io.varve.internal.batch.NativeMemory;
import io.varve.internal.batch.RowBuffer;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.table.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder and an allocator, and checks that it leaves nothing open. */
abstract class PaimonTestBase {
  static final WriteOptions JSON = WriteOptions.builder().json("payload").build();
  static final ReadRequest ALL = ReadRequest.builder().build();

  @TempDir Path folder;
  final BufferAllocator allocator = new RootAllocator();
  private final long handles = NativeMemory.usage().handles();
  private final long arrowBytes = RowBuffer.ALLOCATOR.getAllocatedMemory();

  @AfterEach
  void nothingIsLeftOpen() {
    allocator.close();
    assertThat(NativeMemory.usage().handles()).as("native handles").isLessThanOrEqualTo(handles);
    assertThat(RowBuffer.ALLOCATOR.getAllocatedMemory())
        .as("Arrow memory")
        .isLessThanOrEqualTo(arrowBytes);
  }

  TestTable appendTable(String... options) throws Exception {
    return new TestTable(folder, TestTable.events(), options);
  }

  TestTable keyTable(String... options) throws Exception {
    return new TestTable(
        folder, TestTable.events().primaryKey("id").option("bucket", "2"), options);
  }

  /** Writes {@link TestRows#events} as JSON text, and commits them. */
  List<WrittenFile> load(Table table, WriteOptions options, long from, long to, int version)
      throws Exception {
    try (VectorSchemaRoot batch = TestRows.jsonBatch(allocator, from, to, version);
        PaimonWriter writer = PaimonWriter.open(table, options)) {
      writer.write(batch);
      TestTable.commit(table, writer.finish());
      return writer.writtenFiles();
    }
  }

  /** Copies a table as Arrow batches. */
  void copy(Table from, Table to) throws Exception {
    try (VariantReader reader = PaimonReader.open(from, ALL, allocator);
        PaimonWriter writer = PaimonWriter.open(to, WriteOptions.defaults())) {
      writer.write(reader);
      TestTable.commit(to, writer.finish());
    }
  }

  static List<String> expected(TestTable table, List<? extends InternalRow> rows) {
    return TestRows.describe(rows, table.stock().rowType());
  }
}
