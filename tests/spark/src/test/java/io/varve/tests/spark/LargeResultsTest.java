package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.plan;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.Variants;
import io.varve.internal.batch.NativeMemory;
import io.varve.tests.support.Jvm;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Results that are far larger than their input take little native memory, and one that can't fit is
 * an exception. They run in a JVM whose data is capped, where a failed allocation would abort.
 */
class LargeResultsTest {
  private static final long MIB = 1 << 20;
  private static final Path STATUS = Path.of("/proc/self/status");
  private static final String EXPLODED = " FROM %s, LATERAL variant_explode(variant_get(v, '$.a'))";
  private static final String ABSENT = each("variant_get(value, '$.p%d', 'bigint')", 60);

  @Test
  void underACapOnData(@TempDir Path folder) throws Exception {
    assumeTrue(Files.exists(STATUS), "Only Linux counts mapped memory as data");
    List<String> arguments =
        List.of(
            "@" + Path.of("jvm.options").toAbsolutePath(),
            "-Xms1g",
            "-Dvarve.strict=true",
            LargeResultsTest.class.getName());
    try (Jvm capped = new Jvm(folder, System.getProperty("java.class.path"), arguments)) {
      String output = capped.output();
      output.lines().filter(line -> line.contains(" MiB: ")).forEach(System.out::println);
      assertThat(output).contains("The JVM is still there");
    }
  }

  public static void main(String[] arguments) throws Exception {
    String thousand = "concat('{\"a\":[', repeat('{\"q\":1},', 999), '{\"q\":1}]}')";
    String plain = table(Kind.PARQUET, "plain", false, thousand, 2000);
    String shredded = table(Kind.ICEBERG, "shredded", true, thousand, 400);
    String small = table(Kind.PARQUET, "small", false, thousand, 400);
    String texts =
        table(
            Kind.ICEBERG,
            "texts",
            true,
            "concat('{\"s\":\"', repeat('x', 20000), id, '\",\"a\":[', repeat('1,', 99), '1]}')",
            400);
    String huge =
        table(Kind.PARQUET, "huge", false, "concat('{\"a\":[', repeat('1,', 500000), '1]}')", 1);
    capAt(512 * MIB);

    assertRows(2_000_000, "SELECT " + ABSENT + EXPLODED.formatted(plain));
    assertRows(400_000, "SELECT " + ABSENT + EXPLODED.formatted(shredded));
    String counts = each("count(variant_get(value, '$.p%d', 'bigint'))", 60).replace(",\n", " + ");
    String total = "SELECT sum(variant_get(value, '$.q', 'bigint')) + " + counts;
    assertValue(400_000, total + EXPLODED.formatted(small));
    assertRows(
        400_000,
        "SELECT "
            + each("variant_get(value, '$.q', 'decimal(3%d,1)')", 8)
            + EXPLODED.formatted(small));
    assertRows(
        400_000,
        "SELECT "
            + ABSENT
            + " FROM (SELECT value AS element"
            + EXPLODED.formatted(small)
            + "), LATERAL variant_explode(element)");
    String structs = "array<struct<" + each("p%d: bigint", 60) + ">>";
    assertValue(
        400_000, "SELECT sum(size(variant_get(v, '$.a', '" + structs + "'))) FROM " + small);
    assertValue(
        1,
        "SELECT count(DISTINCT left(variant_get(v, '$.s', 'string'), 9) || value::int)"
            + EXPLODED.formatted(texts));

    assertNoRoom(() -> count(sql("SELECT " + ABSENT + EXPLODED.formatted(huge))));
    kernelsThrow();
    System.out.println("The JVM is still there");
    System.exit(0);
  }

  /** A key is stored for each row, and printed for each element. A path has a slot for each. */
  private static void kernelsThrow() {
    int count = 100_000;
    String key = "k".repeat(40_000);
    Term[] terms =
        IntStream.range(0, 4000)
            .mapToObj(i -> Term.path("v", "$[*].p" + i, ValueType.BIGINT))
            .toArray(Term[]::new);
    ReadRequest request = ReadRequest.builder().select(terms).build();
    try (RootAllocator allocator = new RootAllocator();
        StructVector objects = StructVector.empty("objects", allocator);
        StructVector array = (StructVector) Variants.field("v").createVector(allocator)) {
      IntVector numbers =
          objects.addOrGet(key, FieldType.nullable(new ArrowType.Int(32, true)), IntVector.class);
      for (int i = 0; i < count; i++) {
        objects.setIndexDefined(i);
        numbers.setSafe(i, 1);
      }
      objects.setValueCount(count);
      fillWithObjects(array, key, count);

      assertNoRoom(() -> Variants.fromArrow(objects));
      assertNoRoom(() -> Variants.toJson(array));
      assertNoRoom(() -> Variants.evaluate(VectorSchemaRoot.of(array), request));
    }
  }

  /** One row: an array of objects that have only this key. Its JSON would be too long to parse. */
  private static void fillWithObjects(StructVector variants, String key, int count) {
    byte[] object = {2, 1, 0, 0, 1, 0};
    ByteBuffer metadata = ByteBuffer.allocate(7 + key.length()).order(ByteOrder.LITTLE_ENDIAN);
    metadata
        .put((byte) 0x41)
        .putShort((short) 1)
        .putShort((short) 0)
        .putShort((short) key.length());
    metadata.put(key.getBytes(StandardCharsets.UTF_8));
    ByteBuffer value =
        ByteBuffer.allocate(9 + (4 + object.length) * count).order(ByteOrder.LITTLE_ENDIAN);
    value.put((byte) 0x1f).putInt(count);
    for (int i = 0; i <= count; i++) {
      value.putInt(i * object.length);
    }
    for (int i = 0; i < count; i++) {
      value.put(object);
    }
    variants.setIndexDefined(0);
    variants.getChild("metadata", VarBinaryVector.class).setSafe(0, metadata.array());
    variants.getChild("value", VarBinaryVector.class).setSafe(0, value.array());
    variants.setValueCount(1);
  }

  private static void assertNoRoom(ThrowingCallable work) {
    assertThatThrownBy(work).hasStackTraceContaining("the process has no room for");
  }

  private static String each(String pattern, int count) {
    return IntStream.range(0, count)
        .mapToObj(pattern::formatted)
        .collect(Collectors.joining(",\n"));
  }

  /** It has two files, so that two tasks hold memory at once. */
  private static String table(Kind kind, String name, boolean shredded, String json, int rows) {
    String table = kind.table(name);
    sql("CREATE TABLE %s (v VARIANT) %s", table, kind.storage(shredded));
    sql("INSERT INTO %s SELECT parse_json(%s) FROM range(0, %d, 1, 2)", table, json, rows);
    return table;
  }

  /** Lets the process have only so many more bytes of data. */
  private static void capAt(long more) throws Exception {
    String used =
        Files.readAllLines(STATUS).stream()
            .filter(it -> it.startsWith("VmData"))
            .findAny()
            .orElseThrow();
    long cap = 1024 * Long.parseLong(used.replaceAll("\\D", "")) + more;
    ProcessBuilder limit =
        new ProcessBuilder("prlimit", "--pid", "" + ProcessHandle.current().pid(), "--data=" + cap);
    assertThat(limit.inheritIO().start().waitFor()).isZero();
  }

  private static long count(Dataset<Row> query) {
    return query.queryExecution().toRdd().count();
  }

  private static void assertRows(long expected, String text) {
    assertSmall(text, query -> assertThat(count(query)).isEqualTo(expected));
  }

  private static void assertValue(long expected, String text) {
    assertSmall(text, query -> assertThat(rows(query)).containsExactly("[" + expected + "]"));
  }

  private static void assertSmall(String text, Consumer<Dataset<Row>> run) {
    Dataset<Row> query = sql(text);
    NativeMemory.resetPeak();
    run.accept(query);
    assertThat(plan(query)).contains("Varve(").doesNotContain("whole=");
    long peak = NativeMemory.usage().peak();
    System.out.println(
        peak / MIB
            + " MiB: "
            + text.replaceAll("(?s)(.{50}).+(.{70})", "$1 ... $2").replace('\n', ' '));
    assertThat(peak).as(text).isLessThan(128 * MIB);
  }
}
