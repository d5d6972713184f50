package io.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When {@code scripts/varve} builds, in a checkout whose build only writes a launcher. */
class CheckoutScriptTest extends CommandTest {
  private static final String BUILD =
      """
      #!/bin/sh
      cd "$(dirname "$0")/.." && test ! -e broken || exit 1
      echo built
      home=java/cli/target/varve
      mkdir -p $home/bin $home/lib
      printf '#!/bin/sh\\n[ "$1" != --archive-classes ] && echo "ran $*"\\n' > $home/bin/varve
      chmod +x $home/bin/varve
      """;

  private Path source;

  @BeforeEach
  void makeCheckout() throws IOException {
    file(
        "scripts/varve",
        Files.readAllBytes(Path.of(System.getProperty("varve.root"), "scripts/varve")));
    assertThat(file("scripts/build", BUILD).toFile().setExecutable(true)).isTrue();
    source = file("native/variant/src/lib.rs", "");
  }

  @Test
  void buildsOnceAndAgainAfterAChange() throws Exception {
    assertThat(script()).endsWith("built\nran load a b\n");
    assertThat(script()).isEqualTo("ran load a b\n");
    FileTime built = Files.getLastModifiedTime(folder.resolve("java/cli/target/varve.built"));
    Files.setLastModifiedTime(source, FileTime.from(built.toInstant().plusSeconds(2)));
    assertThat(script()).endsWith("built\nran load a b\n");
  }

  @Test
  void aFailedBuildRunsNothingAndIsTriedAgain() throws Exception {
    Path broken = file("broken", "");
    assertThat(script()).doesNotContain("ran");
    Files.delete(broken);
    assertThat(script()).endsWith("built\nran load a b\n");
  }

  private String script() throws Exception {
    Process process =
        new ProcessBuilder("bash", folder + "/scripts/varve", "load", "a b")
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor() == 0).as(output).isEqualTo(output.contains("ran "));
    return output;
  }
}
