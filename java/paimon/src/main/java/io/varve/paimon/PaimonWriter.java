package io.varve.paimon;

import io.varve.Api;
import io.varve.BatchWriter;
import io.varve.WriteOptions;
import io.varve.WrittenFile;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.write.BaseBatchWriter;
import io.varve.internal.write.WriterState;
import io.varve.paimon.internal.write.TableWriteJob;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.CommitMessage;

/**
 * Writes Arrow batches to an append or primary-key table, following the table's partitions, buckets
 * and options. Call {@link #finish}, commit what it returns, and always {@link #close}.
 *
 * <p>Many writers can feed one commit. As with Paimon's own writers, no two may write the same
 * bucket of a bucketed table, and a table with dynamic buckets takes one writer at a time.
 */
@Api
public final class PaimonWriter extends BaseBatchWriter implements BatchWriter {
  private final TableWriteJob job;
  private final WriterState state = new WriterState();
  private List<WrittenFile> files = List.of();

  private PaimonWriter(TableWriteJob job) {
    this.job = job;
  }

  /**
   * Opens a writer. Columns are matched by name. This also {@linkplain VarvePaimon#install
   * installs} the native format.
   */
  public static PaimonWriter open(Table table, WriteOptions options) {
    return new PaimonWriter(new TableWriteJob(table, options));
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
    job.write(batch);
    state.stayOpen();
  }

  /** Finishes the files, and returns the messages for Paimon's {@code BatchTableCommit}. */
  public synchronized List<CommitMessage> finish() throws IOException {
    state.begin();
    List<CommitMessage> messages = job.finish();
    files = job.filesOf(messages);
    state.finish();
    return messages;
  }

  /**
   * Returns the new data files, with their statistics and shredding. The list is empty until {@link
   * #finish} has succeeded.
   */
  public synchronized List<WrittenFile> writtenFiles() {
    return files;
  }

  /**
   * Deletes every file that was written, even after {@link #finish}. Don't call it if a commit may
   * have succeeded.
   */
  public synchronized void abort() throws IOException {
    state.abort();
    files = List.of();
    job.abort();
  }

  /** Aborts the write, unless {@link #finish} has succeeded. It is safe to call this twice. */
  @Override
  public synchronized void close() throws IOException {
    if (!state.isFinished()) {
      abort();
    }
  }
}
