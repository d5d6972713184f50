package io.varve.cli.load;

import io.varve.cli.input.BadRecord;
import io.varve.cli.input.RecordBatch;
import java.io.Closeable;
import java.util.BitSet;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A batch that is ready for a writer, and the records that it was made from. */
public final class LoadBatch implements Closeable {
  private final RecordBatch records;
  private final VectorSchemaRoot vectors;
  private final BitSet skipped;
  private final boolean ownsVectors;

  private LoadBatch(
      RecordBatch records, VectorSchemaRoot vectors, BitSet skipped, boolean ownsVectors) {
    this.records = records;
    this.vectors = vectors;
    this.skipped = skipped;
    this.ownsVectors = ownsVectors;
  }

  /** Wraps the records' own vectors, whose text the writer will parse. */
  static LoadBatch asText(RecordBatch records, boolean numbered) {
    VectorSchemaRoot vectors =
        numbered
            ? VectorSchemaRoot.of(records.numbers(), records.texts())
            : VectorSchemaRoot.of(records.texts());
    return new LoadBatch(records, vectors, new BitSet(), false);
  }

  static LoadBatch parsed(RecordBatch records, VectorSchemaRoot vectors, BitSet skipped) {
    return new LoadBatch(records, vectors, skipped, true);
  }

  public RecordBatch records() {
    return records;
  }

  public VectorSchemaRoot vectors() {
    return vectors;
  }

  /** The record behind a row that the writer refused. */
  public BadRecord bad(int row, String reason) {
    int record = skipped.nextClearBit(0);
    for (int i = 0; i < row; i++) {
      record = skipped.nextClearBit(record + 1);
    }
    return records.bad(record, reason);
  }

  @Override
  public void close() {
    if (ownsVectors) {
      vectors.close();
    }
    records.close();
  }
}
