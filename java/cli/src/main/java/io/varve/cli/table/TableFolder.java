package io.varve.cli.table;

import io.varve.cli.console.CommandException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A table's own folder on a local disk. */
public final class TableFolder {
  private static final String LOCK_FILE = ".varve.lock";

  /** A step that changes a table. */
  public interface Commit {
    void run() throws IOException;
  }

  private final Path path;
  private final boolean existed;

  TableFolder(Path path) {
    this.path = path.toAbsolutePath().normalize();
    this.existed = Files.exists(path);
    if (existed && !Files.isDirectory(path)) {
      throw CommandException.failure(path + " is a file, not a table's folder", null);
    }
  }

  String location() {
    return path.toString();
  }

  /** Keeps one format's table from being started inside the other's. */
  void refuseIfItHas(String subfolder, String prefix) {
    if (Files.isDirectory(path.resolve(subfolder))) {
      throw CommandException.failure(
          path + " holds a table of another format", "Name it as " + prefix + path);
    }
  }

  /**
   * Refuses a folder that belongs to an Iceberg catalog, since only the catalog knows which of the
   * numbered metadata files is current.
   */
  void refuseIfCatalogKeepsIt() {
    String[] names = path.resolve("metadata").toFile().list();
    if (names != null && Stream.of(names).anyMatch(name -> name.matches("\\d+-.*metadata.json"))) {
      throw CommandException.failure(
          path + " is a table of a catalog", "Use --catalog FILE and iceberg:db.table.");
    }
  }

  /**
   * Runs a commit under a file lock. Both formats commit by renaming a file, and a local rename
   * would silently replace another process's commit. The operating system frees the lock if its
   * process dies.
   */
  void exclusively(Commit commit) throws IOException {
    Files.createDirectories(path);
    // A file lock is held by the whole process, so threads need a lock of their own.
    synchronized (TableFolder.class) {
      try (FileChannel file =
          FileChannel.open(
              path.resolve(LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        file.lock();
        commit.run();
      }
    }
  }

  /** After a failed first write, removes the empty folders that it made. */
  void removeIfUnused() throws IOException {
    if (existed || !Files.isDirectory(path)) {
      return;
    }
    List<Path> deepestFirst;
    try (Stream<Path> tree = Files.walk(path)) {
      deepestFirst = tree.sorted(Comparator.reverseOrder()).toList();
    }
    if (!deepestFirst.stream().allMatch(Files::isDirectory)) {
      return;
    }
    try {
      for (Path folder : deepestFirst) {
        Files.delete(folder);
      }
    } catch (DirectoryNotEmptyException | NoSuchFileException inUse) {
      // Another load is starting the same table.
    }
  }
}
