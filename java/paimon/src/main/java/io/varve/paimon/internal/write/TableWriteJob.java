package io.varve.paimon.internal.write;

import io.varve.VarveException;
import io.varve.WriteOptions;
import io.varve.WrittenFile;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.host.Closing;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.internal.format.WriteSession;
import io.varve.paimon.internal.format.WriteSpecs;
import io.varve.paimon.internal.hook.FormatHook;
import io.varve.paimon.internal.types.Failures;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.utils.IOUtils;

/** One run of Paimon's batch writer over the native format, and everything that it holds open. */
public final class TableWriteJob {
  private final CreatedFiles created;
  private final WriteSession session;
  // These are closed from the first to the last.
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final BatchTableWrite write;
  private final BatchRouter router;

  public TableWriteJob(Table target, WriteOptions chosen) {
    if (!(target instanceof FileStoreTable original)) {
      throw new VarveException(target.name() + " is not a Paimon data table");
    }
    if (original.bucketMode() == BucketMode.KEY_DYNAMIC) {
      throw new VarveException(
          target.name()
              + " updates keys across partitions, which needs an engine's global index."
              + " Put the partition columns in the primary key, or write with Flink or Spark");
    }
    WriteSpec spec =
        new WriteSpecs(Options.fromMap(target.options()), target.rowType(), chosen)
            .forFile(original.coreOptions().fileCompression());
    // This refuses bad options now, and not when Paimon first flushes.
    NativeWriter.check(spec);
    FormatHook.install();

    created = new CreatedFiles(original.fileIO());
    session = WriteSession.open(chosen);
    resources.push(session);
    try {
      Map<String, String> options = new HashMap<>(original.schema().options());
      options.put(WriteSession.OPTION, session.id());
      FileStoreTable table =
          FileStoreTableFactory.createWithoutFallbackBranch(
              created.watched(),
              original.location(),
              original.schema().copy(options),
              new Options(),
              original.catalogEnvironment());
      write = table.newBatchWriteBuilder().newWrite();
      // Sorts spill to this disk, and lookups cache on it. An append table gets none, since it
      // would then spill rows too.
      if (!table.primaryKeys().isEmpty()) {
        IOManager disk = IOManager.create(System.getProperty("java.io.tmpdir"));
        resources.push(disk);
        write.withIOManager(disk);
      }
      resources.push(write);
      router = new BatchRouter(table, write, spec);
    } catch (RuntimeException | Error e) {
      Closing.after(e, this::release);
      throw e;
    }
  }

  public void write(NativeBatch batch) throws IOException {
    try {
      router.write(batch);
    } catch (Exception e) {
      throw Failures.original(e);
    }
  }

  /** Finishes the files and frees everything else. */
  public List<CommitMessage> finish() throws IOException {
    List<CommitMessage> messages = List.copyOf(Failures.unwrapping(write::prepareCommit));
    release();
    return messages;
  }

  /**
   * Returns the natively written data files that the messages add, leaving out changelogs and
   * compacted files.
   */
  public List<WrittenFile> filesOf(List<CommitMessage> messages) {
    return messages.stream()
        .flatMap(message -> ((CommitMessageImpl) message).newFilesIncrement().newFiles().stream())
        .map(file -> session.files().get(file.fileName()))
        .filter(Objects::nonNull)
        .toList();
  }

  /** Frees everything and deletes every file. It can be called twice. */
  public void abort() throws IOException {
    try {
      release();
    } catch (IOException | RuntimeException e) {
      Closing.after(e, created::delete);
      throw e;
    }
    created.delete();
  }

  private void release() throws IOException {
    List<AutoCloseable> open = List.copyOf(resources);
    resources.clear();
    try {
      IOUtils.closeAll(open);
    } catch (Exception e) {
      throw Failures.original(e);
    }
  }
}
