package io.varve.tests.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DocsTest {
  @Test
  void thePageShowsTheExampleThatRuns() throws IOException {
    Path root = Path.of(System.getProperty("varve.root"));
    String example =
        Files.readString(
            root.resolve(
                "tests/paimon/src/test/java/io/varve/tests/paimon/PaimonExampleTest.java"));

    assertThat(root.resolve("docs/paimon.md"))
        .content(UTF_8)
        .contains(example.substring(example.indexOf("import ")));
  }
}
