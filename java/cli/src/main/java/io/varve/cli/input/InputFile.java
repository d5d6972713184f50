package io.varve.cli.input;

import io.varve.cli.console.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One input of a load: a file, a pipe or standard input.
 *
 * @param path null for standard input
 * @param size the bytes on disk, or -1 for a pipe
 */
public record InputFile(Path path, long size) {
  private static final InputFile STANDARD_INPUT = new InputFile(null, -1);

  /**
   * The files that arguments name: {@code -}, a file, or a folder's files in the order of names.
   */
  public static List<InputFile> list(List<String> arguments) throws IOException {
    List<InputFile> files = new ArrayList<>();
    for (String argument : arguments) {
      Path path = Path.of(argument);
      if (argument.equals("-")) {
        if (files.contains(STANDARD_INPUT)) {
          throw CommandException.misuse("Standard input is named twice", "Give '-' once.");
        }
        files.add(STANDARD_INPUT);
      } else if (Files.isDirectory(path)) {
        for (Path file : visibleFiles(path)) {
          files.add(of(file));
        }
      } else if (Files.exists(path)) {
        files.add(of(path));
      } else {
        throw CommandException.failure(
            argument + ": no such file or folder",
            argument.matches("(iceberg|paimon):.*") ? "The target comes last, and once." : null);
      }
    }
    return files;
  }

  private static InputFile of(Path path) throws IOException {
    return new InputFile(path, Files.isRegularFile(path) ? Files.size(path) : -1);
  }

  /**
   * Lists a folder's files at any depth, except those that Hadoop's tools hide, such as {@code
   * _SUCCESS}.
   */
  public static List<Path> visibleFiles(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> files =
          tree.filter(Files::isRegularFile)
              .filter(file -> isVisible(folder.relativize(file)))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw CommandException.failure(
            folder + " holds no files", "Names that start with '.' or '_' are left out.");
      }
      return files;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private static boolean isVisible(Path relative) {
    for (Path name : relative) {
      if (name.toString().startsWith(".") || name.toString().startsWith("_")) {
        return false;
      }
    }
    return true;
  }

  /** The name that messages use for this input. */
  public String name() {
    return path == null ? "standard input" : path.toString();
  }

  InputStream open(InputStream standardInput) throws IOException {
    return path == null ? standardInput : Files.newInputStream(path);
  }
}
