package io.varve.cli.table;

import io.varve.BatchWriter;
import io.varve.WriteOptions;
import io.varve.WrittenFile;
import io.varve.cli.console.Failures;
import io.varve.iceberg.IcebergWriter;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;

/** An append to an Iceberg table, which may also be the commit that creates it. */
final class IcebergAppend extends TableAppend {
  private final IcebergHome home;
  private final Table table;
  // The transaction that creates the table, or null if the table exists.
  private final Transaction creation;
  private final IcebergWriter writer;
  private List<DataFile> files;

  IcebergAppend(
      Target target, IcebergHome home, Table table, Transaction creation, WriteOptions options) {
    super(target);
    this.home = home;
    this.table = table;
    this.creation = creation;
    this.writer = IcebergWriter.open(table, options);
  }

  @Override
  public BatchWriter writer() {
    return writer;
  }

  @Override
  List<WrittenFile> finish() throws IOException {
    files = writer.finish();
    return writer.writtenFiles();
  }

  @Override
  void publish() throws IOException {
    try {
      home.exclusively(creation == null ? () -> addTo(table) : this::createOrJoin);
    } catch (RuntimeException e) {
      throw e instanceof CleanableFailure ? refused(Failures.describe(e), e) : e;
    }
  }

  private void createOrJoin() {
    if (home.load().isEmpty()) {
      try {
        addTo(table);
        creation.commitTransaction();
        return;
      } catch (AlreadyExistsException | CommitFailedException e) {
        if (home.load().isEmpty()) {
          throw e;
        }
      }
    }
    // Another load has created the table. The same definition has the same field ids.
    Table created = home.load().orElseThrow();
    if (!created.schema().sameSchema(table.schema()) || !created.spec().equals(table.spec())) {
      throw createdOtherwise();
    }
    addTo(created);
  }

  private void addTo(Table destination) {
    if (!files.isEmpty()) {
      AppendFiles append = destination.newAppend();
      files.forEach(append::appendFile);
      try {
        // This writes the manifests and no more, so its failure is known to have changed nothing.
        append.apply();
      } catch (RuntimeException e) {
        throw refused(Failures.describe(e), e);
      }
      append.commit();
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
