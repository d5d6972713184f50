package io.varve.paimon.internal.format;

import io.varve.WriteOptions;
import io.varve.WrittenFile;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.paimon.options.Options;

/**
 * What a {@code PaimonWriter} shares with the file writers that Paimon opens for it. Only strings
 * pass through Paimon, so the file writers find the session by an id in an option that is never
 * stored.
 */
public final class WriteSession implements AutoCloseable {
  public static final String OPTION = "varve.internal.write-session";
  private static final Map<String, WriteSession> OPEN = new ConcurrentHashMap<>();

  private final String id = UUID.randomUUID().toString();
  private final WriteOptions chosen;
  private final Map<String, WrittenFile> files = new ConcurrentHashMap<>();

  private WriteSession(WriteOptions chosen) {
    this.chosen = chosen;
  }

  public static WriteSession open(WriteOptions chosen) {
    WriteSession session = new WriteSession(chosen);
    OPEN.put(session.id, session);
    return session;
  }

  static Optional<WriteSession> of(Options options) {
    return Optional.ofNullable(options.get(OPTION)).map(OPEN::get);
  }

  public String id() {
    return id;
  }

  WriteOptions chosen() {
    return chosen;
  }

  /** The finished files, by name. */
  public Map<String, WrittenFile> files() {
    return files;
  }

  @Override
  public void close() {
    OPEN.remove(id);
  }
}
