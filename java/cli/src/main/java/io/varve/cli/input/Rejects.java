package io.varve.cli.input;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The JSON Lines file of the records that a load skips. It is created at the first of them. */
public final class Rejects implements Closeable {
  private Path path;
  private JsonGenerator out;
  private String first;
  private long count;

  /**
   * Uses the given path or, if that is null, the first free name of rejects.jsonl, rejects-2.jsonl
   * and so on.
   */
  public Rejects(Path path) {
    this.path = path;
  }

  public synchronized void add(BadRecord record) throws IOException {
    if (first == null) {
      path = path == null ? createWithFreeName() : path;
      out = new JsonFactory().createGenerator(new FileOutputStream(path.toFile()));
      out.setRootValueSeparator(null);
      first = record.file() + ", line " + record.line() + ": " + record.cause();
    }
    out.writeStartObject();
    out.writeStringField("file", record.file());
    out.writeNumberField("line", record.line());
    out.writeStringField("reason", record.cause());
    if (record.isUtf8()) {
      out.writeFieldName("record");
      out.writeString(record.text(), -1);
    } else {
      out.writeFieldName("record_base64");
      out.writeBinary(record.stream(), record.bytes().limit());
    }
    out.writeEndObject();
    out.writeRaw('\n');
    count++;
  }

  private static Path createWithFreeName() throws IOException {
    for (int n = 1; ; n++) {
      try {
        return Files.createFile(Path.of(n == 1 ? "rejects.jsonl" : "rejects-" + n + ".jsonl"));
      } catch (FileAlreadyExistsException taken) {
        // An earlier load's rejects are not ours to replace.
      }
    }
  }

  public synchronized long count() {
    return count;
  }

  /** The file, once there is a record in it. */
  public synchronized Path path() {
    return path;
  }

  /** Where the first record is and what is wrong with it. */
  public synchronized String describeFirst() {
    return first;
  }

  @Override
  public synchronized void close() throws IOException {
    if (out != null) {
      out.close();
    }
  }
}
