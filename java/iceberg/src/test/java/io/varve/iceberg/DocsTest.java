package io.varve.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DocsTest {
  @Test
  void theExampleIsTheTestThatRuns() throws IOException {
    Path root = Path.of(System.getProperty("varve.root"));
    String test =
        Files.readString(
            root.resolve("java/iceberg/src/test/java/io/varve/example/IcebergExampleTest.java"));

    assertThat(root.resolve("docs/iceberg.md"))
        .content(UTF_8)
        .contains(test.substring(test.indexOf("import")));
  }
}
