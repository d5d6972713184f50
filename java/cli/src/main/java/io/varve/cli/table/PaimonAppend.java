package io.varve.cli.table;

import io.varve.BatchWriter;
import io.varve.WriteOptions;
import io.varve.WrittenFile;
import io.varve.cli.console.CommandException;
import io.varve.paimon.PaimonWriter;
import java.io.IOException;
import java.util.List;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessage;

/**
 * An append to a Paimon table. Paimon's exceptions don't tell a refused commit from one whose
 * outcome is unknown, so every failed commit keeps its files.
 */
final class PaimonAppend extends TableAppend {
  private final PaimonHome home;
  private final FileStoreTable table;
  // The schema to create the table with, or null if the table exists.
  private final Schema newSchema;
  private final PaimonWriter writer;
  private List<CommitMessage> messages;
  // The error to throw if the table has rows, or null if it may have them.
  private CommandException unlessEmpty;

  PaimonAppend(
      Target target, PaimonHome home, FileStoreTable table, Schema newSchema, WriteOptions options)
      throws IOException {
    super(target);
    this.home = home;
    this.table = table;
    this.newSchema = newSchema;
    this.writer = PaimonWriter.open(table, options);
  }

  @Override
  public BatchWriter writer() {
    return writer;
  }

  @Override
  public void requireEmptyTable(CommandException refusal) {
    unlessEmpty = refusal;
    checkEmpty(table);
  }

  private void checkEmpty(FileStoreTable destination) {
    if (unlessEmpty != null && destination.snapshotManager().latestSnapshotId() != null) {
      throw unlessEmpty;
    }
  }

  @Override
  List<WrittenFile> finish() throws IOException {
    messages = writer.finish();
    return writer.writtenFiles();
  }

  @Override
  void publish() throws IOException {
    home.exclusively(() -> addTo(newSchema == null ? table : established()));
  }

  private FileStoreTable established() throws IOException {
    FileStoreTable created = home.establish(newSchema);
    TableSchema ours = table.schema();
    TableSchema theirs = created.schema();
    if (!theirs.fields().equals(ours.fields())
        || !theirs.partitionKeys().equals(ours.partitionKeys())
        || !theirs.primaryKeys().equals(ours.primaryKeys())
        || theirs.numBuckets() != ours.numBuckets()) {
      throw createdOtherwise();
    }
    return created;
  }

  @SuppressWarnings("try") // Paimon's close is declared to throw any exception.
  private void addTo(FileStoreTable destination) throws IOException {
    checkEmpty(destination);
    try (BatchTableCommit commit = destination.newBatchWriteBuilder().newCommit()) {
      commit.commit(messages);
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  @Override
  void abort() throws IOException {
    try (writer) {
      writer.abort();
    }
    home.abandon();
  }
}
