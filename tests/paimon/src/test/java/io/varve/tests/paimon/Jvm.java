package io.varve.tests.paimon;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts JVMs that have the hosts' jars, and Varve only as the packaged bundle. */
final class Jvm {
  static final String OPENS = "--add-opens=java.base/java.nio=ALL-UNNAMED";

  private Jvm() {}

  static String bundle() {
    String jar = System.getProperty("varve.bundle");
    assumeTrue(Files.exists(Path.of(jar)), "the bundle is built by mvn verify, not by mvn test");
    return jar;
  }

  /** This JVM's class path, without Varve and what its bundle holds. */
  static String hosts() {
    String root = Path.of(System.getProperty("varve.root"), "java").toString();
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> !entry.startsWith(root))
        .filter(entry -> !entry.matches(".*/(io/varve|org/apache/arrow|com/fasterxml)/.*"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  static String hostsThenVarve() {
    return hosts() + File.pathSeparator + bundle();
  }

  /** Its output and errors go to {@code log}. */
  static ProcessBuilder of(String classPath, Path log, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath));
    command.addAll(arguments);
    return new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
  }
}
