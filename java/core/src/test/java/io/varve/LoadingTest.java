package io.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.BufferLedger;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads the library in other class loaders and other JVMs. */
class LoadingTest {
  private static final String OPENS = "--add-opens=java.base/java.nio=ALL-UNNAMED";
  private static final String TEXT = "{\"é\":\"ü\"}";

  /** Writes {@link #TEXT} shredded, and reads it back. */
  public static final class RoundTrip extends ArrowTest implements Callable<String> {
    @Override
    public String call() throws IOException {
      folder = Files.createTempDirectory("varve");
      openAllocator();
      String shredding = write(events(TEXT), JSON).shredding().get("payload");
      String result =
          shredding
              + " "
              + read(Term.column("payload"))
              + read(Term.path("payload", "$.é", ValueType.STRING));
      Files.delete(file());
      Files.delete(folder);
      return result;
    }

    public static void main(String[] unused) throws IOException {
      Varve.setMemoryBudget(1 << 20);
      System.out.write(new RoundTrip().call().getBytes(UTF_8));
      System.out.flush();
    }
  }

  private static final String EXPECTED = "$.é string [" + TEXT + "][ü]";

  private static String runJava(String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(System.getProperty("java.home") + "/bin/java", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(options));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), RoundTrip.class.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(Map.of("LANG", "C", "LC_ALL", "C"));
    try (InputStream output = builder.start().getInputStream()) {
      return new String(output.readAllBytes(), UTF_8);
    }
  }

  @Test
  void twoClassLoadersBothWork() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    for (int loaders = 0; loaders < 2; loaders++) {
      try (var loader =
          new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
        Object roundTrip =
            loader.loadClass(RoundTrip.class.getName()).getConstructor().newInstance();
        assertThat(roundTrip).isNotInstanceOf(RoundTrip.class);
        assertThat(((Callable<?>) roundTrip).call()).isEqualTo(EXPECTED);
      }
    }
  }

  @Test
  void thePlatformCharsetChangesNoText() throws IOException {
    assertThat(runJava(OPENS)).isEqualTo(EXPECTED);
  }

  @Test
  void aFolderThatCannotHoldTheLibraryGetsItsCure(@TempDir Path folder) throws IOException {
    assertThat(runJava(OPENS, "-Dvarve.library.tmpdir=" + folder.resolve("missing")))
        .contains("mounted noexec, name another with -Dvarve.library.tmpdir");
    assertThat(runJava(OPENS, "-Dvarve.library.tmpdir=" + folder)).isEqualTo(EXPECTED);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aMissingLibraryIsNamed() throws IOException {
    assertThat(runJava(OPENS, "-Dos.arch=riscv64"))
        .contains("has no native library for")
        .contains("riscv64");
  }

  @Test
  void aMissingAddOpensIsNamed() throws IOException {
    assertThat(runJava()).contains("Arrow needs the JVM option " + OPENS);
  }

  @Test
  void anApplicationWithNettysAllocatorKeepsIt() {
    try (BufferAllocator own = new RootAllocator();
        ArrowBuf buffer = own.buffer(8)) {
      assertThat(
              ((BufferLedger) buffer.getReferenceManager())
                  .getAllocationManager()
                  .getClass()
                  .getSimpleName())
          .isEqualTo("NettyAllocationManager");
    }
  }
}
