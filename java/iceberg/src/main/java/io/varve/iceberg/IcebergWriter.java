package io.varve.iceberg;

import io.varve.Api;
import io.varve.BatchWriter;
import io.varve.VarveException;
import io.varve.WriteOptions;
import io.varve.WrittenFile;
import io.varve.iceberg.internal.format.WriteProperties;
import io.varve.iceberg.internal.write.Partitioner;
import io.varve.iceberg.internal.write.RollingFiles;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.host.Notices;
import io.varve.internal.write.BaseBatchWriter;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import io.varve.internal.write.WriterState;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;

/**
 * Writes Arrow batches to new data files of an Iceberg table. It commits nothing: {@link #finish}
 * returns the files, so that many workers can write and one can commit.
 *
 * <p>A batch's columns are matched to the table's by name. A column that the batch lacks gets its
 * write default or null. Rows may come in any order; each partition keeps a file open.
 */
@Api
public final class IcebergWriter extends BaseBatchWriter implements BatchWriter {
  private final Partitioner partitioner;
  private final RollingFiles files;
  private final WriterState state = new WriterState();

  private IcebergWriter(Table table, WriteOptions options) {
    Schema schema = table.schema();
    PartitionSpec partitioning = table.spec();
    WriteProperties properties = new WriteProperties(table.properties());
    WriteSpec spec = properties.toSpec(schema, WriteSpec.of(options));
    properties
        .unfollowed()
        .ifPresent(
            what -> Notices.warn("IcebergWriter doesn't follow this table property: " + what));
    // Bad options fail now, and not at the first row.
    NativeWriter.check(spec);
    this.partitioner = new Partitioner(schema, partitioning);
    this.files = new RollingFiles(table, schema, partitioning, spec);
  }

  /**
   * Opens a writer for the table's current schema and partitioning.
   *
   * @throws VarveException if the table is encrypted, or the options shred and the table's {@code
   *     write.parquet.shred-variants} is not true
   */
  public static IcebergWriter open(Table table, WriteOptions options) {
    if (!(table.encryption() instanceof PlaintextEncryptionManager)) {
      throw new VarveException("Varve can't write Arrow to the encrypted table " + table.name());
    }
    return new IcebergWriter(table, options);
  }

  @Override
  public void write(VectorSchemaRoot batch, DictionaryProvider dictionaries) throws IOException {
    try (NativeBatch imported = NativeBatch.of(batch, dictionaries)) {
      accept(imported);
    }
  }

  @Override
  public void write(long arrayAddress, long schemaAddress) throws IOException {
    try (NativeBatch imported = NativeBatch.of(arrayAddress, schemaAddress)) {
      accept(imported);
    }
  }

  private synchronized void accept(NativeBatch batch) throws IOException {
    state.begin();
    for (Partitioner.Part part : partitioner.split(batch)) {
      files.write(part.partition(), batch, part.rows());
    }
    state.stayOpen();
  }

  /** Completes every file, and returns them for a commit. */
  public synchronized List<DataFile> finish() throws IOException {
    state.begin();
    files.finish();
    state.finish();
    return files.dataFiles();
  }

  /**
   * Returns the statistics of the completed files, in the order in which {@link #finish} returns
   * the files.
   */
  public synchronized List<WrittenFile> writtenFiles() {
    return files.writtenFiles();
  }

  /**
   * Deletes every file that was written, even after {@link #finish}. Don't call it after a commit
   * that succeeded, or whose outcome is unknown.
   */
  public synchronized void abort() throws IOException {
    state.abort();
    files.delete();
  }

  /** Aborts the write, unless {@link #finish} has succeeded. It is safe to call this twice. */
  @Override
  public synchronized void close() throws IOException {
    if (!state.isFinished()) {
      abort();
    }
  }
}
