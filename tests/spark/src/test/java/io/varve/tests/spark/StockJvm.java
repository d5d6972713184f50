package io.varve.tests.spark;

import io.varve.tests.spark.StockServer.Request;
import io.varve.tests.spark.StockServer.Session;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The reference: a JVM with this one's Spark and formats, and no class of Varve's. It starts at its
 * first statement and ends with this JVM. The two share the catalogs {@code ice} and {@code pai}.
 */
final class StockJvm {
  private static StockJvm running;

  private final Path log;
  private final ObjectOutputStream requests;
  private final ObjectInputStream answers;

  private StockJvm() throws IOException {
    Path folder = Files.createDirectories(Sql.WAREHOUSE.resolve("stock-jvm"));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.matches("--add-opens.*|-Dio\\.netty\\..*|-Duser\\..*"))
        .forEach(command::add);
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:ReservedCodeCacheSize=512m",
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "-Xms1g",
            "-Xmx2g",
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath())
                .filter(entry -> !holdsVarve(entry))
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator)),
            StockServer.class.getName(),
            Sql.WAREHOUSE.toString(),
            folder.toString()));
    log = folder.resolve("stderr.log");
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(log.toFile()).start();
    requests = new ObjectOutputStream(process.getOutputStream());
    try {
      answers = new ObjectInputStream(process.getInputStream());
    } catch (IOException e) {
      throw ended(e);
    }
  }

  static synchronized Answer answer(
      Session session, Map<String, String> settings, String statement) {
    try {
      if (running == null) {
        running = new StockJvm();
      }
      return running.ask(new Request(session, Map.copyOf(settings), statement));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Answer ask(Request request) throws IOException {
    try {
      requests.writeObject(request);
      requests.reset();
      requests.flush();
      return (Answer) answers.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw ended(e);
    }
  }

  private IOException ended(Exception cause) throws IOException {
    return new IOException("The stock JVM ended:\n" + Files.readString(log), cause);
  }

  private static boolean holdsVarve(Path entry) {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {entry.toUri().toURL()}, null)) {
      return StockServer.VARVE.stream().anyMatch(name -> loader.findResource(name) != null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
