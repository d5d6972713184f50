package io.varve.internal.write;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** A file that is written under a hidden name, so that no reader sees a part of it. */
final class PendingFile {
  private final Path target;
  private final Path hidden;
  private final OutputStream stream;

  PendingFile(Path target) throws IOException {
    this.target = target;
    this.hidden = target.resolveSibling(".varve-" + UUID.randomUUID() + ".tmp");
    Path folder = target.toAbsolutePath().getParent();
    if (folder == null || !Files.isDirectory(folder) || Files.isDirectory(target)) {
      throw new IOException("Can't write " + target + ": it is a folder, or is not in one");
    }
    this.stream = Files.newOutputStream(hidden, StandardOpenOption.CREATE_NEW);
  }

  OutputStream stream() {
    return stream;
  }

  void publish() throws IOException {
    stream.close();
    Files.move(hidden, target, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Deletes the hidden file. This does nothing after {@link #publish}. */
  void discard() throws IOException {
    try {
      stream.close();
    } finally {
      Files.deleteIfExists(hidden);
    }
  }
}
