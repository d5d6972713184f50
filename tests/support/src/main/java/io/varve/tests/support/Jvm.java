package io.varve.tests.support;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Another JVM, in which nothing has switched Varve on yet. Its output and errors go to one log. */
public final class Jvm implements AutoCloseable {
  public static final String OPENS = "--add-opens=java.base/java.nio=ALL-UNNAMED";

  private final Process process;
  private final Path log;

  /** {@code arguments} are the JVM's options, a main class and its arguments. */
  public Jvm(Path folder, String classPath, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xmx1g",
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            classPath));
    command.addAll(arguments);
    this.log = Files.createTempFile(folder, "jvm", ".log");
    this.process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** This JVM's class path, without the entries that match. */
  public static String classPathWithout(String pattern) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> !entry.matches(pattern))
        .collect(Collectors.joining(File.pathSeparator));
  }

  public Process process() {
    return process;
  }

  /** What it has printed so far. */
  public String log() throws IOException {
    return Files.readString(log);
  }

  /** Waits for it to succeed with no internal error, and returns what it printed. */
  public String output() throws IOException, InterruptedException {
    if (process.waitFor() != 0 || log().contains(InternalErrors.WORDS)) {
      throw new AssertionError("The JVM failed:\n" + log());
    }
    return log();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
