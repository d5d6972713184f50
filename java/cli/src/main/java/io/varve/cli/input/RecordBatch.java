package io.varve.cli.input;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarBinaryVector;

/** The text of some records in Arrow vectors, and where each came from. Closing it recycles it. */
public final class RecordBatch implements AutoCloseable {
  static final int MAX_ROWS = 1 << 16;
  private static final int TARGET_BYTES = 8 << 20;

  // Leaves room for the record that fills the batch, so that the buffer seldom has to grow.
  private static final int FULL_BYTES = TARGET_BYTES - (256 << 10);

  private final BigIntVector numbers;
  // The vector is binary, so that the parser is the one to find text that is not UTF-8 and can name
  // the record.
  private final VarBinaryVector texts;
  private final InputFile[] files = new InputFile[MAX_ROWS];
  private final long[] lines = new long[MAX_ROWS];
  private final BitSet endsFile = new BitSet();
  private final Consumer<RecordBatch> recycle;
  private int rows;
  private long bytes;
  private double progress;

  RecordBatch(
      String numberColumn,
      String textColumn,
      BufferAllocator allocator,
      Consumer<RecordBatch> recycle) {
    this.recycle = recycle;
    numbers = new BigIntVector(numberColumn, allocator);
    numbers.allocateNew(MAX_ROWS);
    texts = new VarBinaryVector(textColumn, allocator);
    texts.allocateNew(TARGET_BYTES, MAX_ROWS);
  }

  void add(long number, InputFile file, RecordScanner record, boolean lastWithoutNewline) {
    numbers.set(rows, number);
    ByteBuffer text = record.bytes();
    if (bytes + text.limit() > texts.getByteCapacity()) {
      texts.reallocDataBuffer(bytes + text.limit());
    }
    texts.setSafe(rows, text, 0, text.limit());
    files[rows] = file;
    lines[rows] = record.line();
    if (lastWithoutNewline) {
      endsFile.set(rows);
    }
    bytes += text.limit();
    rows++;
  }

  boolean isFull() {
    return rows == MAX_ROWS || bytes >= FULL_BYTES;
  }

  void seal(double shareRead) {
    numbers.setValueCount(rows);
    texts.setValueCount(rows);
    progress = shareRead;
  }

  public int rows() {
    return rows;
  }

  /** The length of all the records. */
  public long bytes() {
    return bytes;
  }

  /** The share of the input that had been read when the batch was full, or NaN for a pipe. */
  public double progress() {
    return progress;
  }

  /** Each record's number in the load, from 0. */
  public BigIntVector numbers() {
    return numbers;
  }

  public VarBinaryVector texts() {
    return texts;
  }

  /** Describes a record that can't be loaded. It is valid until the batch is closed. */
  public BadRecord bad(int row, String reason) {
    ByteBuffer text =
        texts.getDataBuffer().nioBuffer(texts.getStartOffset(row), texts.getValueLength(row));
    return new BadRecord(files[row].name(), lines[row], reason, text, endsFile.get(row));
  }

  @Override
  public void close() {
    rows = 0;
    bytes = 0;
    endsFile.clear();
    // Unlike reset, this doesn't spend time on zeroing the text.
    texts.setLastSet(-1);
    if (texts.getByteCapacity() > 2 * TARGET_BYTES) {
      texts.allocateNew(TARGET_BYTES, MAX_ROWS);
    }
    recycle.accept(this);
  }

  void free() {
    numbers.close();
    texts.close();
  }
}
