package io.varve.cli.input;

import io.varve.cli.console.CommandException;
import io.varve.cli.console.Failures;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.commons.io.input.ProxyInputStream;

/** Reads the records of a load's files into batches. A batch may be closed on any thread. */
public final class RecordReader implements Closeable {
  /** The names of a batch's two vectors, and whether every line is to be a record. */
  public record Options(String numberColumn, String textColumn, boolean lines) {}

  private final Iterator<InputFile> files;
  private final InputStream standardInput;
  private final Options options;
  private final BufferAllocator allocator;
  private final double totalBytes;
  private final Deque<RecordBatch> spare = new ArrayDeque<>();
  private boolean closed;

  private InputFile file;
  private InputStream stream;
  private RecordScanner scanner;
  private TabularCheck tabularCheck;
  private long records;
  private long bytesRead;

  public RecordReader(
      List<InputFile> files,
      InputStream standardInput,
      Options options,
      BufferAllocator allocator) {
    this.files = files.iterator();
    this.standardInput = standardInput;
    this.options = options;
    this.allocator = allocator;
    this.totalBytes =
        files.stream().mapToDouble(each -> each.size() < 0 ? Double.NaN : each.size()).sum();
  }

  /** The next batch, which the caller closes, or null at the end. */
  public RecordBatch next() {
    RecordBatch batch = emptyBatch();
    try {
      while (!batch.isFull() && nextRecord()) {
        batch.add(records++, file, scanner, scanner.endsText());
        scanner.drop();
      }
    } catch (IOException e) {
      batch.close();
      throw unreadable(e);
    } catch (RuntimeException e) {
      batch.close();
      throw e;
    }
    if (batch.rows() == 0) {
      batch.close();
      return null;
    }
    batch.seal(bytesRead / totalBytes);
    return batch;
  }

  private boolean nextRecord() throws IOException {
    while (scanner == null || !scanner.next()) {
      closeFile();
      if (!files.hasNext()) {
        return false;
      }
      file = files.next();
      stream = counted(file.open(standardInput));
      stream = Decoding.toUtf8(stream, file.name());
      scanner = new RecordScanner(stream, options.lines());
      tabularCheck = new TabularCheck(file.name());
    }
    tabularCheck.see(scanner);
    return true;
  }

  private InputStream counted(InputStream raw) {
    return new ProxyInputStream(raw) {
      @Override
      protected void afterRead(int bytes) {
        bytesRead += Math.max(bytes, 0);
      }

      // The JDK's stream seeks to answer this, which fails on a named pipe.
      @Override
      public int available() {
        return 0;
      }
    };
  }

  private CommandException unreadable(IOException e) {
    String place = file.name() + (scanner == null ? "" : ", line " + scanner.line());
    String reason;
    if (e instanceof CharacterCodingException) {
      reason = "from here on, the file is not the UTF-16 or UTF-32 that it starts as";
    } else if (e instanceof EOFException || String.valueOf(e.getMessage()).contains("Truncated")) {
      reason = "the compressed file is cut off";
    } else {
      reason = Failures.describe(e);
    }
    return new CommandException(CommandException.FAILED, place + ": " + reason, null, e);
  }

  private synchronized RecordBatch emptyBatch() {
    return spare.isEmpty()
        ? new RecordBatch(options.numberColumn(), options.textColumn(), allocator, this::recycle)
        : spare.pop();
  }

  private synchronized void recycle(RecordBatch batch) {
    if (closed) {
      batch.free();
    } else {
      spare.push(batch);
    }
  }

  private void closeFile() throws IOException {
    if (scanner != null) {
      scanner.close();
      scanner = null;
    }
    if (stream != null) {
      stream.close();
      stream = null;
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    spare.forEach(RecordBatch::free);
    spare.clear();
    closeFile();
  }
}
