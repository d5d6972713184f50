package io.varve.tests.engines;

import io.varve.BatchWriter;
import io.varve.VariantWriter;
import io.varve.WriteOptions;
import io.varve.iceberg.IcebergWriter;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.PaimonWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessage;

/** Adds files to a table or a folder through Varve's writers, each with options of its own. */
interface TableWriter {
  /** What fills a file. */
  interface Content {
    void writeTo(BatchWriter writer) throws IOException;
  }

  void write(WriteOptions options, int dictionaryBytes, Content rows) throws IOException;

  default void commit() throws Exception {}

  default boolean shreds() {
    return true;
  }

  static TableWriter parquet(Path folder, Schema schema) {
    return (options, dictionaryBytes, rows) -> {
      WriteSpec spec = WriteSpec.of(options);
      spec.dictionaryBytes = dictionaryBytes;
      Path file = Files.createDirectories(folder).resolve(UUID.randomUUID() + ".parquet");
      try (VariantWriter writer = new VariantWriter(NativeWriter.open(spec, schema, 0, file))) {
        rows.writeTo(writer);
        writer.finish();
      }
    };
  }

  static TableWriter iceberg(Path folder) {
    Table table = new HadoopTables().load(folder.toString());
    AppendFiles append = table.newFastAppend();
    return new TableWriter() {
      @Override
      public void write(WriteOptions options, int dictionaryBytes, Content rows)
          throws IOException {
        // It is never committed, and only gives the writer a table with this property.
        Transaction changed = table.newTransaction();
        changed
            .updateProperties()
            .set(TableProperties.PARQUET_DICT_SIZE_BYTES, "" + dictionaryBytes)
            .commit();
        try (IcebergWriter writer = IcebergWriter.open(changed.table(), options)) {
          rows.writeTo(writer);
          writer.finish().forEach(append::appendFile);
        }
      }

      @Override
      public void commit() {
        append.commit();
      }

      @Override
      public boolean shreds() {
        return Boolean.parseBoolean(table.properties().get(TableProperties.PARQUET_SHRED_VARIANTS));
      }
    };
  }

  static TableWriter paimon(Path folder) {
    FileStoreTable table =
        FileStoreTableFactory.create(
            LocalFileIO.create(), new org.apache.paimon.fs.Path(folder.toString()));
    List<CommitMessage> messages = new ArrayList<>();
    return new TableWriter() {
      @Override
      public void write(WriteOptions options, int dictionaryBytes, Content rows)
          throws IOException {
        Map<String, String> size = Map.of("parquet.dictionary.page.size", "" + dictionaryBytes);
        try (PaimonWriter writer = PaimonWriter.open(table.copy(size), options)) {
          rows.writeTo(writer);
          messages.addAll(writer.finish());
        }
      }

      @Override
      @SuppressWarnings("try") // Paimon's resources may throw anything as they close.
      public void commit() throws Exception {
        try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
          commit.commit(messages);
        }
      }
    };
  }
}
