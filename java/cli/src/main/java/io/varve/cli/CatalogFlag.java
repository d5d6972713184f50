package io.varve.cli;

import io.varve.cli.table.Target;
import io.varve.cli.table.Targets;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The {@code --catalog} flag, which every command has. */
final class CatalogFlag {
  @Option(
      names = "--catalog",
      paramLabel = "NAME.properties",
      description = "The properties of the catalog that has iceberg:db.table or paimon:db.table.")
  Path file;

  Target open(String target) throws IOException {
    return Targets.open(target, file);
  }
}
