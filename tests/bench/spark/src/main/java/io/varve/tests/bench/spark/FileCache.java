package io.varve.tests.bench.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Puts files in the operating system's cache. */
final class FileCache {
  private FileCache() {}

  static List<Path> parquetFiles(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
  }

  /** Some virtual machines drop a file that is unread for a minute, however much memory is free. */
  static void fill(List<Path> files) throws IOException {
    for (Path file : files) {
      Files.copy(file, OutputStream.nullOutputStream());
    }
  }
}
