package io.varve.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.internal.host.Activity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.utils.ThrowingConsumer;

/** A table in a folder, to write and read through stock Paimon or through Varve. */
final class TestTable {
  static final String INFER = "variant.inferShreddingSchema=true";

  static {
    VarvePaimon.install();
  }

  private final Path folder;
  private final org.apache.paimon.fs.Path location;

  /** Each option is {@code key=value}. */
  TestTable(Path parent, Schema.Builder schema, String... options) throws Exception {
    folder = Files.createTempDirectory(parent, "table");
    location = new org.apache.paimon.fs.Path(folder.toUri());
    for (String option : options) {
      String[] parts = option.split("=", 2);
      schema.option(parts[0], parts[1]);
    }
    new FileSystemSchemaManager(LocalFileIO.create(), location).createTable(schema.build());
  }

  /** The columns {@code id BIGINT, day STRING, payload VARIANT}. */
  static Schema.Builder events() {
    return Schema.newBuilder()
        .column("id", DataTypes.BIGINT())
        .column("day", DataTypes.STRING())
        .column("payload", DataTypes.VARIANT());
  }

  /** Fails where it would fall back. */
  FileStoreTable varve() {
    return through(LocalFileIO.create()).copy(Map.of("varve.strict", "true"));
  }

  FileStoreTable stock() {
    return through(LocalFileIO.create()).copy(Map.of("varve.enabled", "false"));
  }

  FileStoreTable through(FileIO io) {
    return FileStoreTableFactory.create(io, location);
  }

  void alter(SchemaChange... changes) throws Exception {
    stock().schemaManager().commitChanges(changes);
  }

  /** Every file but the schemas. */
  List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile)
          .filter(file -> !file.startsWith(folder.resolve("schema")))
          .sorted()
          .toList();
    }
  }

  List<Path> parquetFiles() throws IOException {
    return files().stream().filter(file -> file.toString().endsWith(".parquet")).toList();
  }

  List<DataSplit> splits() {
    return stock().newSnapshotReader().read().dataSplits();
  }

  List<DataFileMeta> dataFiles() {
    return splits().stream().flatMap(split -> split.dataFiles().stream()).toList();
  }

  /** What stock reads, with proof that no native code did it. */
  List<String> stockRows() throws IOException {
    long before = Activity.FILES_READ.sum();
    List<String> rows = read(stock().newReadBuilder());
    assertThat(Activity.FILES_READ.sum()).isEqualTo(before);
    return rows;
  }

  /** What Paimon reads over the native format, with proof that native code did it. */
  List<String> varveRows() throws IOException {
    long before = Activity.FILES_READ.sum();
    List<String> rows = read(varve().newReadBuilder());
    assertThat(Activity.FILES_READ.sum()).isGreaterThan(before);
    return rows;
  }

  /** The rows as sorted text. */
  static List<String> read(ReadBuilder read) throws IOException {
    return read(read, read.newScan().plan().splits());
  }

  static List<String> read(ReadBuilder read, List<Split> splits) throws IOException {
    List<String> rows = new ArrayList<>();
    read.newRead()
        .executeFilter()
        .createReader(splits)
        .forEachRemaining(row -> rows.add(TestRows.describe(row, read.readType())));
    Collections.sort(rows);
    return rows;
  }

  static void write(Table table, List<? extends InternalRow> rows) throws Exception {
    withWriter(
        table,
        write -> {
          for (InternalRow row : rows) {
            write.write(row);
          }
        });
  }

  static void compact(FileStoreTable table) throws Exception {
    withWriter(
        table.copy(Map.of("write-only", "false")),
        write -> {
          for (BucketEntry bucket : table.newSnapshotReader().bucketEntries()) {
            write.compact(bucket.partition(), bucket.bucket(), true);
          }
        });
  }

  static void commit(Table table, List<CommitMessage> messages) throws Exception {
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.commit(messages);
    }
  }

  private static void withWriter(Table table, ThrowingConsumer<BatchTableWrite, Exception> action)
      throws Exception {
    try (IOManager disk = IOManager.create(System.getProperty("java.io.tmpdir"));
        BatchTableWrite write = table.newBatchWriteBuilder().newWrite()) {
      write.withIOManager(disk);
      action.accept(write);
      commit(table, write.prepareCommit());
    }
  }
}
