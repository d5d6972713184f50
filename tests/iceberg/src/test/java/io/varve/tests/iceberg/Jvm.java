package io.varve.tests.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Another JVM on this class path, in which nothing has switched Varve on yet. */
final class Jvm implements AutoCloseable {
  private final Process process;
  private final Path log;

  Jvm(Path folder, List<String> options, Class<?> main, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g"));
    command.addAll(options);
    command.addAll(List.of("-Djava.io.tmpdir=" + folder, "-cp", classPath(), main.getName()));
    command.addAll(List.of(arguments));
    this.log = Files.createTempFile(folder, main.getSimpleName(), ".log");
    this.process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** Once Varve is packaged, as in {@code mvn verify}, its bundle stands in for what it holds. */
  private static String classPath() {
    String path = System.getProperty("java.class.path");
    String bundled = path.replaceFirst("(varve-iceberg-[\\w.-]+)\\.jar", "$1-bundle.jar");
    return bundled.equals(path)
        ? path
        : Stream.of(bundled.split(File.pathSeparator, -1))
            .filter(
                entry -> !entry.matches(".*/(varve-core|arrow|jackson|flatbuffers)-[^/]*\\.jar"))
            .collect(Collectors.joining(File.pathSeparator));
  }

  /** The options of a JVM in which Varve can run, and may not fall back. */
  static List<String> strict() {
    return List.of("--add-opens=java.base/java.nio=ALL-UNNAMED", "-Dvarve.strict=true");
  }

  /** Waits for it to succeed, and returns what it printed. */
  String output() throws IOException, InterruptedException {
    int status = process.waitFor();
    assertThat(status).as(Files.readString(log)).isZero();
    return Files.readString(log);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
