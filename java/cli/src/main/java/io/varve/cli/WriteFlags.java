package io.varve.cli;

import io.varve.Shredding;
import io.varve.VarveException;
import io.varve.WriteOptions;
import io.varve.cli.console.CommandException;
import io.varve.cli.query.Words;
import io.varve.cli.table.Append;
import io.varve.cli.table.Shape;
import io.varve.cli.table.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The flags that {@code load} and {@code copy} share. */
final class WriteFlags {
  private static final int MAX_THREADS = 256;

  enum DuplicateKeys {
    ERROR,
    LAST
  }

  @Option(
      names = "--shred",
      paramLabel = "auto|none|PATHS",
      description =
          "The paths that get columns of their own, such as '$.region string, $.items[*].qty bigint'."
              + " A last * infers the rest. Default: the table's setting, or auto for a new one.")
  String shred;

  @Option(
      names = "--partition-by",
      paramLabel = "COLUMNS",
      description =
          "Partition a new table. Iceberg also takes year(c), month(c), day(c), hour(c),"
              + " bucket(N,c) and truncate(N,c).")
  List<String> partitionBy = new ArrayList<>();

  @Option(
      names = "--primary-key",
      paramLabel = "COLUMNS",
      description = "Give a new Paimon table this key. A row replaces the last with the same key.")
  List<String> primaryKey = new ArrayList<>();

  @Option(
      names = "--property",
      paramLabel = "KEY=VALUE",
      description = "Set a property of a new table.")
  Map<String, String> properties = new LinkedHashMap<>();

  @Option(
      names = "--duplicate-keys",
      paramLabel = "error|last",
      description = "What to do with a key that a JSON object has twice. Default: error.")
  DuplicateKeys duplicateKeys = DuplicateKeys.ERROR;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Encode on this many threads. Default: one for each core.")
  int threads = Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREADS);

  boolean keepsLastDuplicate() {
    return duplicateKeys == DuplicateKeys.LAST;
  }

  /**
   * Returns a new target's definition, which is {@code base} with the flags' values in place of its
   * own.
   */
  Shape define(Shape base) {
    Map<String, String> merged = new HashMap<>(base.properties());
    merged.putAll(properties);
    return new Shape(
        base.columns(),
        partitionBy.isEmpty() ? base.partitionBy() : Words.items(partitionBy),
        primaryKey.isEmpty() ? base.primaryKey() : Words.items(primaryKey),
        merged);
  }

  /**
   * Starts writing to a target, which is created as {@code shape} unless it {@code exists}.
   *
   * @param jsonColumns the columns that arrive as JSON text
   */
  Append start(Target target, Shape shape, boolean exists, List<String> jsonColumns)
      throws IOException {
    if (threads < 1 || threads > MAX_THREADS) {
      throw CommandException.misuse(
          "--threads can't be " + threads, "Give a number from 1 to " + MAX_THREADS + ".");
    }
    WriteOptions.Builder options =
        WriteOptions.builder().threads(threads).keepLastDuplicateKey(keepsLastDuplicate());
    jsonColumns.forEach(options::json);
    Optional<Shredding> shredding = shredding();
    shredding.ifPresent(options::shredding);
    if (!exists) {
      return target.create(shape, shredding.orElse(Shredding.auto()), options.build());
    }
    requireSame("--partition-by", Words.items(partitionBy), shape.partitionBy(), target);
    requireSame("--primary-key", Words.items(primaryKey), shape.primaryKey(), target);
    properties.forEach(
        (key, value) ->
            requireSame(
                "--property " + key,
                List.of(value),
                Optional.ofNullable(shape.properties().get(key)).stream().toList(),
                target));
    return target.append(options.build());
  }

  private Optional<Shredding> shredding() {
    try {
      return Optional.ofNullable(shred).map(Shredding::parse);
    } catch (VarveException e) {
      throw CommandException.misuse(
          "--shred: " + e.getMessage(),
          "It takes auto, none or a list such as '$.region string, $.items[*].qty bigint, *'.");
    }
  }

  /**
   * Refuses a flag that differs from the existing table. The command line that created a table can
   * then be run again, but can't change the table.
   */
  private static void requireSame(
      String flag, List<String> given, List<String> actual, Target target) {
    if (!given.isEmpty() && !compact(given).equalsIgnoreCase(compact(actual))) {
      throw CommandException.misuse(
          flag
              + " differs from what "
              + target
              + " has: "
              + (actual.isEmpty() ? "none" : compact(actual)),
          "Leave it out to append. To change it, 'varve copy' the table into a new one.");
    }
  }

  private static String compact(List<String> items) {
    return String.join(",", items).replace(" ", "");
  }
}
