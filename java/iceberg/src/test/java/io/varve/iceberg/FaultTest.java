package io.varve.iceberg;

import static io.varve.iceberg.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.varve.ReadRequest;
import io.varve.iceberg.internal.format.ArrowRecords;
import io.varve.internal.batch.NativeMemory;
import io.varve.internal.batch.RowBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each call to storage fails in turn. The caller gets that exception, and nothing is left over. */
class FaultTest {
  private interface Job {
    void run(Table table) throws IOException;
  }

  private final List<Record> records = Tables.events(0, 2400);
  private final Table table =
      Tables.create(
          EVENTS,
          PartitionSpec.builderFor(EVENTS).truncate("id", 2000).build(),
          Tables.with(
              Tables.shredding("n bigint"),
              TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
              "10000",
              TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
              "10000"));

  @BeforeAll
  static void install() {
    VarveIceberg.install();
  }

  @Test
  void theArrowWriterLeavesNoFile() throws IOException {
    for (FaultyFileIO io : failEachCall(faulty -> Tables.appendArrow(faulty, records))) {
      assertThat(io.files).isEmpty();
    }
    assertThat(table.snapshots()).hasSize(1);
  }

  @Test
  void theRowWriterFreesItsMemory() throws IOException {
    table.updateSpec().removeField("id_trunc").commit();
    failEachCall(faulty -> Tables.write(faulty, EVENTS, FileFormat.PARQUET, records));
  }

  @Test
  void theArrowReaderFreesItsMemory() throws IOException {
    Tables.appendArrow(table, records);
    try (BufferAllocator allocator = new RootAllocator()) {
      failEachCall(
          faulty ->
              assertThat(
                      ArrowRecords.read(
                          IcebergReader.open(faulty, ReadRequest.builder().build(), allocator),
                          EVENTS))
                  .hasSameSizeAs(records));
    }
  }

  @Test
  void theRowReaderFreesItsMemory() throws IOException {
    Tables.appendArrow(table, records);
    failEachCall(
        faulty -> assertThat(Tables.read(IcebergGenerics.read(faulty))).hasSameSizeAs(records));
  }

  /** Returns the storage of each run that failed. */
  private List<FaultyFileIO> failEachCall(Job job) {
    long handles = NativeMemory.usage().handles();
    long arrowBytes = RowBuffer.ALLOCATOR.getAllocatedMemory();
    List<FaultyFileIO> failed = new ArrayList<>();
    while (true) {
      FaultyFileIO io = new FaultyFileIO(failed.size());
      Throwable thrown = catchThrowable(() -> job.run(io.under(table)));
      String call = "call " + failed.size();
      assertThat(io.faults.openStreams()).as(call).isZero();
      assertThat(NativeMemory.usage().handles()).as(call).isLessThanOrEqualTo(handles);
      assertThat(RowBuffer.ALLOCATOR.getAllocatedMemory()).as(call).isLessThanOrEqualTo(arrowBytes);
      if (!io.faults.hasFailed()) {
        assertThat(thrown).isNull();
        assertThat(failed).hasSizeGreaterThan(5);
        System.out.println("Faults injected into Iceberg's storage: " + failed.size());
        return failed;
      }
      assertThat(Stream.iterate(thrown, Objects::nonNull, Throwable::getCause))
          .as(call)
          .contains(io.faults.fault);
      failed.add(io);
    }
  }
}
