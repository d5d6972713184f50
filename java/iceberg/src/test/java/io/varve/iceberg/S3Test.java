package io.varve.iceberg;

import static io.varve.iceberg.Tables.EVENTS;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.ReadProfile.Counter;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.VariantReader;
import io.varve.WriteOptions;
import io.varve.iceberg.internal.format.ArrowRecords;
import io.varve.tests.support.S3Server;
import io.varve.tests.support.SlowStore;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A JDBC catalog on SQLite, with its tables on an S3 server on loopback. */
class S3Test {
  private static final int ROWS = 40_000;

  private static SlowStore server;
  private static JdbcCatalog catalog;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    server = new SlowStore();
    catalog = new JdbcCatalog();
    Map<String, String> properties = new HashMap<>(S3Server.catalog(server.endpoint()));
    properties.put("uri", "jdbc:sqlite:" + folder.resolve("catalog.db"));
    properties.put("http-client.apache.socket-timeout-ms", "2000");
    catalog.initialize("test", properties);
  }

  @AfterAll
  static void stop() {
    server.close();
    if (catalog != null) {
      catalog.close();
    }
  }

  @Test
  void onePathCostsATenthOfTheFileAndAFewRequests() throws IOException {
    Table table = create("wide");
    Random random = new Random(10);
    List<Record> records = new ArrayList<>();
    for (long id = 0; id < ROWS; id++) {
      String text = new BigInteger(400, random).toString(36);
      records.add(
          Tables.record(
              EVENTS,
              id,
              Values.variant("{\"text\":\"" + text + "\"," + Tables.event(id).substring(1))));
    }
    DataFile file = Tables.appendArrow(table, records).get(0);
    ReadRequest request =
        ReadRequest.builder().select(Term.path("payload", "$.kind", ValueType.STRING)).build();

    try (BufferAllocator allocator = new RootAllocator()) {
      VariantReader reader = IcebergReader.open(table, request, allocator);
      List<Record> kinds =
          ArrowRecords.read(reader, new Schema(optional(1, "kind", Types.StringType.get())));

      assertThat(kinds)
          .map(row -> row.get(0))
          .isEqualTo(IntStream.range(0, ROWS).mapToObj(id -> "k" + id % 3).toList());
      assertThat(reader.profile().get(Counter.BYTES_READ))
          .isBetween(1L, file.fileSizeInBytes() / 10);
      assertThat(reader.profile().get(Counter.REQUESTS)).isBetween(1L, 4L);
    }
  }

  @Test
  void rowsGoBothWaysBetweenStockAndVarve() throws IOException {
    Table table = create("rows");
    Engine.STOCK.run(() -> Tables.append(table, Tables.events(0, 100)));
    Engine.VARVE.run(() -> Tables.append(table, Tables.events(100, 200)));

    assertThat(Values.sorted(Engine.VARVE.run(() -> Tables.read(IcebergGenerics.read(table)))))
        .isEqualTo(Tables.stockRows(table))
        .isEqualTo(Values.sorted(Tables.events(0, 200)));
  }

  @ParameterizedTest
  @EnumSource(SlowStore.Fault.class)
  void aTenthOfTheResponsesGoWrong(SlowStore.Fault fault) throws IOException {
    Table table = create("faulty_" + fault);
    for (int start = 0; start < 2000; start += 100) {
      Tables.appendArrow(table, Tables.events(start, start + 100));
    }
    long before = server.faults();
    server.setFault(fault);
    try (BufferAllocator allocator = new RootAllocator()) {
      List<Record> asArrow =
          ArrowRecords.read(
              IcebergReader.open(table, ReadRequest.builder().build(), allocator), EVENTS);
      List<Record> asRows = Engine.VARVE.run(() -> Tables.read(IcebergGenerics.read(table)));

      assertThat(Values.sorted(asArrow))
          .isEqualTo(Values.sorted(asRows))
          .isEqualTo(Values.sorted(Tables.events(0, 2000)));
      assertThat(server.faults() - before).isGreaterThanOrEqualTo(4);
    } finally {
      server.setFault(null);
    }
  }

  @Test
  void abortDeletesTheObjects() throws IOException {
    Table table = create("aborted");
    SupportsPrefixOperations io = (SupportsPrefixOperations) table.io();
    try (IcebergWriter writer = IcebergWriter.open(table, WriteOptions.defaults())) {
      ArrowRecords.write(writer, EVENTS, Tables.events(0, 10));
      writer.finish();
      assertThat(io.listPrefix(table.location() + "/data")).hasSize(1);

      writer.abort();
      assertThat(io.listPrefix(table.location() + "/data")).isEmpty();
    }
  }

  private static Table create(String name) {
    return catalog.createTable(
        TableIdentifier.of("db", name), EVENTS, PartitionSpec.unpartitioned(), Tables.SHREDDED);
  }
}
