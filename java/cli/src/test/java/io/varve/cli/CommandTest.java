package io.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.cli.console.Console;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Runs the command in this JVM, on files in a scratch folder. */
abstract class CommandTest {
  static final String KINDS = "io.varve.cli.CommandTest#kinds";
  static final String TABLES = "io.varve.cli.CommandTest#tables";

  record Result(int status, String out, String err) {
    String succeeded() {
      assertThat(status).as(err).isZero();
      return out;
    }

    /** Returns the message, which has no stack trace. */
    String failed(int expectedStatus) {
      assertThat(status).as(out + err).isEqualTo(expectedStatus);
      assertThat(err).startsWith("varve: ").doesNotContain("Exception", "\tat ");
      assertThat(err.lines()).hasSizeLessThanOrEqualTo(3);
      return err;
    }
  }

  @TempDir Path folder;

  static Stream<String> tables() {
    return Stream.of("iceberg", "paimon");
  }

  static Stream<String> kinds() {
    return Stream.concat(tables(), Stream.of("parquet"));
  }

  String target(String kind) {
    return target(kind, "t");
  }

  String target(String kind, String name) {
    return kind.equals("parquet")
        ? folder.resolve(name + ".parquet").toString()
        : kind + ":" + folder.resolve(name);
  }

  Path file(String name, String text) throws IOException {
    return file(name, text.getBytes(UTF_8));
  }

  Path file(String name, byte[] bytes) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.write(file, bytes);
  }

  static Result varve(Object... arguments) {
    return run(InputStream.nullInputStream(), 0, arguments);
  }

  static Result onTerminal(int width, Object... arguments) {
    return run(InputStream.nullInputStream(), width, arguments);
  }

  static Result load(String records, String target, Object... flags) {
    Object[] arguments = Stream.concat(Stream.of("load", "-", target), Stream.of(flags)).toArray();
    return run(new ByteArrayInputStream(records.getBytes(UTF_8)), 0, arguments);
  }

  static List<String> read(String target, Object... flags) {
    Object[] arguments = Stream.concat(Stream.of("read", target), Stream.of(flags)).toArray();
    return varve(arguments).succeeded().lines().toList();
  }

  static Result run(InputStream in, int width, Object... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Main.run(
            new Console(in, out, new PrintStream(err, true, UTF_8), width, width),
            Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** The files in the scratch folder, at any depth. */
  List<Path> files() throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
