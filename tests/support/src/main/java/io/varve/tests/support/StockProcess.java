package io.varve.tests.support;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * A JVM with no Varve on its class path, in which tests get stock's answers. Its {@code main}
 * method passes a server object to {@link #serve}, and each {@link #ask} sends it a lambda to run
 * on that object.
 *
 * @param <S> the class of the server
 */
public final class StockProcess<S> implements AutoCloseable {
  /** The resources that show that a class path holds a part of Varve. */
  public static final List<String> VARVE =
      List.of("io/varve/Varve.class", "io/varve/iceberg", "io/varve/paimon", "io/varve/spark");

  /** A request. What it captures and what it returns must be serializable. */
  public interface Call<S, A> extends Serializable {
    A on(S server) throws Exception;
  }

  private record Reply(Object answer, String error) implements Serializable {}

  private final Process process;
  private final Path log;

  /**
   * Starts the JVM in a folder, and doesn't wait for it.
   *
   * @param arguments the JVM's options, a main class and its arguments
   */
  public StockProcess(Path folder, List<String> classPath, List<String> arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // Standard output carries the replies, so the JVM must not write to it.
    command.addAll(List.of("-XX:+DisplayVMOutputToStderr", "-Xlog:disable"));
    command.add("-Djava.io.tmpdir=" + Files.createDirectories(folder));
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath)));
    command.addAll(arguments);
    log = folder.resolve("stderr.log");
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    process = builder.redirectError(log.toFile()).start();
  }

  /** Runs a call in the other JVM. If it fails, the message names {@code what} was asked. */
  @SuppressWarnings("unchecked") // The answer is what the call returned.
  public synchronized <A> A ask(Object what, Call<S, A> call) {
    Reply reply;
    try {
      send(call, process.getOutputStream());
      reply = (Reply) receive(process.getInputStream());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("The stock JVM ended:\n" + log(), e);
    }
    if (reply.error() != null) {
      throw new IllegalStateException("Stock failed on " + what + ": " + reply.error());
    }
    return (A) reply.answer();
  }

  private String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  /** Makes the server and answers calls, in the other JVM. It ends that JVM when its input ends. */
  @SuppressWarnings("unchecked") // The client's type parameter is the class of the server.
  public static <S> void serve(Callable<S> start) {
    OutputStream replies = new BufferedOutputStream(System.out);
    System.setOut(System.err);
    try {
      if (VARVE.stream().anyMatch(name -> ClassLoader.getSystemResource(name) != null)) {
        throw new IllegalStateException("Varve is on the stock class path");
      }
      S server = start.call();
      while (true) {
        send(reply((Call<S, ?>) receive(System.in), server), replies);
      }
    } catch (Throwable end) {
      System.err.println(trace(end));
      // Spark's threads would keep the JVM alive, and its hooks would clean up deleted folders.
      Runtime.getRuntime().halt(1);
    }
  }

  private static <S> Reply reply(Call<S, ?> call, S server) {
    try {
      return new Reply(call.on(server), null);
    } catch (Exception | LinkageError e) {
      return new Reply(null, trace(e));
    }
  }

  private static String trace(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  private static void send(Object message, OutputStream to) throws IOException {
    ObjectOutputStream out = new ObjectOutputStream(to);
    out.writeObject(message);
    out.flush();
  }

  private static Object receive(InputStream from) throws IOException, ClassNotFoundException {
    return new ObjectInputStream(from).readObject();
  }
}
