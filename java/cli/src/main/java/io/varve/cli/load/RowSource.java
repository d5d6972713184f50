package io.varve.cli.load;

import io.varve.cli.input.InputFile;
import io.varve.cli.input.Memory;
import io.varve.cli.input.ReadAhead;
import io.varve.cli.input.RecordBatch;
import io.varve.cli.input.RecordReader;
import io.varve.cli.input.Rejects;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;

/**
 * The rows of a load. JSON goes to the writer as text, to be parsed on all its threads, unless
 * columns must be lifted from it or bad records left out first.
 */
public final class RowSource implements ReadAhead.Producer<LoadBatch> {
  /** What to read, and how. */
  public record Input(
      List<InputFile> files, InputStream standardInput, boolean lines, boolean keepLastDuplicate) {}

  private final LoadColumns columns;
  private final RecordReader reader;
  // This is null if the writer parses the JSON itself.
  private final RecordParser parser;

  /**
   * Creates a source. {@code rejects} collects bad records, or is null if a bad record is to end
   * the load.
   */
  public RowSource(LoadColumns columns, Input input, Rejects rejects) {
    this.columns = columns;
    this.reader =
        new RecordReader(
            input.files(),
            input.standardInput(),
            new RecordReader.Options(LoadColumns.ID, columns.payload(), input.lines()),
            Memory.newAllocator());
    this.parser =
        columns.lifts().isEmpty() && rejects == null
            ? null
            : new RecordParser(columns, input.keepLastDuplicate(), rejects);
  }

  /** The columns that the writer has to parse. */
  public List<String> jsonColumns() {
    return parser == null ? List.of(columns.payload()) : List.of();
  }

  /** For each lifted column, the number of values so far that didn't fit its type. */
  public Map<Lift, Long> misfits() {
    return parser == null ? Map.of() : parser.misfits();
  }

  @Override
  public LoadBatch next() throws IOException {
    RecordBatch records = reader.next();
    if (records == null) {
      return null;
    }
    try {
      return parser == null ? LoadBatch.asText(records, columns.numbered()) : parser.parse(records);
    } catch (IOException | RuntimeException e) {
      records.close();
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
