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
import io.varve.iceberg.internal.rows.ArrowRecords;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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

/** A JDBC catalog on SQLite, with its tables on an S3 server on loopback. */
class S3Test {
  private static final int ROWS = 40_000;

  private static Process server;
  private static JdbcCatalog catalog;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    Path errors = folder.resolve("errors");
    server =
        new ProcessBuilder(System.getProperty("varve.root") + "/scripts/s3-server", "lake")
            .redirectError(errors.toFile())
            .start();
    String endpoint = server.inputReader().readLine();
    assertThat(endpoint).as(Files.readString(errors)).startsWith("http://127.0.0.1:");
    catalog = new JdbcCatalog();
    catalog.initialize(
        "test",
        Map.of(
            "uri", "jdbc:sqlite:" + folder.resolve("catalog.db"),
            "warehouse", "s3://lake/warehouse",
            "io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
            "s3.endpoint", endpoint,
            "s3.path-style-access", "true",
            "s3.access-key-id", "test",
            "s3.secret-access-key", "test",
            "client.region", "us-east-1"));
  }

  @AfterAll
  static void stop() throws InterruptedException {
    server.destroy();
    server.waitFor();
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
