package io.varve.tests.engines;

import io.varve.BatchWriter;
import io.varve.Compression;
import io.varve.Shredding;
import io.varve.WriteOptions;
import io.varve.tests.stock.ExpectedRows;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.types.variant.VariantBuilder;

/**
 * Writes files of {@link RandomRows}, each with random options, and the rows that they must hold.
 */
final class RandomTable {
  static final ArrowType INT = new ArrowType.Int(32, true);
  private static final ArrowType BIGINT = new ArrowType.Int(64, true);
  private static final ArrowType DOUBLE =
      new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
  private static final ArrowType BOOLEAN = ArrowType.Bool.INSTANCE;
  private static final ArrowType STRING = ArrowType.Utf8.INSTANCE;
  private static final ArrowType STRUCT = ArrowType.Struct.INSTANCE;
  private static final ArrowType LIST = ArrowType.List.INSTANCE;

  /** Each physical type and each kind of nesting. The Variant is last, and arrives as JSON. */
  static final List<Field> FIELDS =
      List.of(
          required("id", BIGINT),
          field("pick", STRING),
          field("label", STRING),
          field("flag", BOOLEAN),
          field("n", INT),
          field("x", DOUBLE),
          field("wide", new ArrowType.Decimal(25, 3, 128)),
          field("tags", LIST, field("element", STRING)),
          field("grid", LIST, field("element", LIST, field("element", INT))),
          field("items", LIST, field("element", STRUCT, field("q", BIGINT), field("ok", BOOLEAN))),
          field(
              "attrs",
              new ArrowType.Map(false),
              required("entries", STRUCT, required("key", STRING), field("value", STRING))),
          field("info", STRUCT, field("a", BIGINT), field("b", LIST, field("element", DOUBLE))),
          field("payload", STRING));

  static final List<String> COLUMNS = FIELDS.stream().map(Field::getName).toList();

  private static final int BATCH_ROWS = 3000;

  final Path expected;

  /** Each file's seed, rows and options, for a failure's message. */
  final List<String> files = new ArrayList<>();

  private long nextId;

  RandomTable(TableWriter table, List<Long> seeds, Path expected, BufferAllocator allocator)
      throws Exception {
    this.expected = expected;
    try (Writer lines = Files.newBufferedWriter(expected);
        VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(FIELDS), allocator)) {
      lines.write(ExpectedRows.line(COLUMNS) + "\n");
      for (long seed : seeds) {
        writeFile(table, seed, batch, lines);
      }
    }
    table.commit();
  }

  private static Field field(String name, ArrowType type, Field... children) {
    return new Field(name, FieldType.nullable(type), List.of(children));
  }

  private static Field required(String name, ArrowType type, Field... children) {
    return new Field(name, FieldType.notNullable(type), List.of(children));
  }

  private void writeFile(TableWriter table, long seed, VectorSchemaRoot batch, Writer lines)
      throws IOException {
    Random random = new Random(new Random(seed).nextLong());
    WriteOptions.Builder options = WriteOptions.builder().json("payload");
    int dictionaryBytes = 2 << 20;
    int pageRows = 20_000;
    int rows;
    // A table's first file has the default sizes, at which a page ends after 20,000 rows.
    if (files.isEmpty() || random.nextInt(40) == 0) {
      rows = random.nextInt(22_000, 25_000);
    } else {
      // Inference looks again at a file of over 4,096 rows.
      rows = random.nextInt(10) == 0 ? random.nextInt(4000, 7000) : random.nextInt(1, 600);
      pageRows = pick(random, 1 + rows / 50, 1 + rows / 7, 1 + rows / 3, pageRows);
      options.pageRows(pageRows);
      options.pageBytes(pick(random, 64 + rows / 4, 64 + 4 * rows, 1 << 20));
      options.rowGroupBytes(pick(random, 4096 + 20 * rows, 128 << 20, 128 << 20));
      options.pageIndex(random.nextInt(8) > 0);
      options.compression(pick(random, Compression.values()));
      dictionaryBytes = pick(random, 40, 1000, dictionaryBytes);
    }
    RandomRows values = new RandomRows(random, FIELDS, nextId, rows, pageRows);
    if (table.shreds()) {
      options.shredding(
          Shredding.parse(pick(random, "*", "*", values.pins(), values.pins() + ", *", "none")));
    }
    if (random.nextInt(4) == 0) {
      options.bloomFilter("label");
    }
    options.threads(pick(random, 1, 1, 2));
    files.add(
        "seed %d, %d rows from id %d, dictionaries of %d bytes, %s"
            .formatted(seed, rows, nextId, dictionaryBytes, options.build()));
    nextId += rows;
    table.write(
        options.build(), dictionaryBytes, writer -> writeRows(values, rows, batch, writer, lines));
  }

  private static void writeRows(
      RandomRows values, int rows, VectorSchemaRoot batch, BatchWriter writer, Writer lines)
      throws IOException {
    for (int first = 0; first < rows; first += BATCH_ROWS) {
      batch.allocateNew();
      int count = Math.min(BATCH_ROWS, rows - first);
      for (int at = 0; at < count; at++) {
        List<Object> row = values.row(first + at);
        for (int column = 0; column < row.size(); column++) {
          ArrowValues.set(batch.getVector(column), at, row.get(column));
        }
        if (row.get(row.size() - 1) instanceof String json) {
          row.set(row.size() - 1, VariantBuilder.parseJson(json, false));
        }
        lines.write(ExpectedRows.line(row) + "\n");
      }
      batch.setRowCount(count);
      writer.write(batch);
    }
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
