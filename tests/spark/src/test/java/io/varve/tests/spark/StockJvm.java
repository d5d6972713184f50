package io.varve.tests.spark;

import io.varve.tests.spark.StockServer.Session;
import io.varve.tests.support.StockProcess;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The reference: a JVM with this one's Spark and formats, and no class of Varve's. It starts at its
 * first statement and ends with this JVM. The two share the catalogs {@code ice} and {@code pai}.
 */
final class StockJvm {
  private static StockProcess<StockServer> process;

  private StockJvm() {}

  /** In a session that exists, the settings hold for this statement alone. */
  static synchronized Answer answer(
      Session session, Map<String, String> settings, String statement) {
    if (process == null) {
      process = start();
    }
    Map<String, String> copy = Map.copyOf(settings);
    return process.ask(statement, server -> server.answer(session, copy, statement));
  }

  private static StockProcess<StockServer> start() {
    Path folder = Sql.WAREHOUSE.resolve("stock-jvm");
    List<String> command = new ArrayList<>();
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.matches("--add-opens.*|-Dio\\.netty\\..*|-Duser\\..*"))
        .forEach(command::add);
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms1g", "-Xmx2g"));
    command.add("-XX:ReservedCodeCacheSize=512m");
    command.addAll(List.of(StockServer.class.getName(), Sql.WAREHOUSE.toString()));
    List<String> classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Path.of(entry).toAbsolutePath())
            .filter(entry -> !holdsVarve(entry))
            .map(Path::toString)
            .toList();
    try {
      return new StockProcess<>(folder, classPath, command);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean holdsVarve(Path entry) {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {entry.toUri().toURL()}, null)) {
      return StockProcess.VARVE.stream().anyMatch(name -> loader.findResource(name) != null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
