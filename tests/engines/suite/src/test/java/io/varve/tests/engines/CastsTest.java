package io.varve.tests.engines;

import static io.varve.tests.engines.SparkValues.COLUMN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.varve.BadRowException;
import io.varve.ReadRequest;
import io.varve.Shredding;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.VariantReader;
import io.varve.WriteOptions;
import io.varve.tests.stock.TypedText;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.types.variant.Variant;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every cast of every edge value is Spark's, whatever type the path is shredded as. */
class CastsTest {
  private static final List<Variant> ROWS =
      Stream.concat(EdgeValues.all().stream(), EdgeValues.random(new Random(1), 100).stream())
          .map(value -> SparkValues.encode(Collections.singletonMap("a", value)))
          .toList();
  private static final Map<String, Path> FILES_BY_SHREDDING = new LinkedHashMap<>();
  private static final BufferAllocator ALLOCATOR = new RootAllocator();

  @BeforeAll
  static void write(@TempDir Path folder) throws IOException {
    List<String> shreddings = new ArrayList<>(List.of("none", "a uuid", "a[] double"));
    EdgeValues.SCALAR_TYPES.forEach(type -> shreddings.add("a " + type));
    for (String shredding : shreddings) {
      Path file = folder.resolve(FILES_BY_SHREDDING.size() + ".parquet");
      WriteOptions options = WriteOptions.builder().shredding(Shredding.parse(shredding)).build();
      SparkValues.write(ROWS, file, options, ALLOCATOR);
      FILES_BY_SHREDDING.put(shredding, file);
    }
  }

  @AfterAll
  static void nothingLeaks() {
    ALLOCATOR.close();
  }

  static Stream<Arguments> casts() {
    return Stream.concat(EdgeValues.SCALAR_TYPES.stream(), Stream.of("variant"))
        .flatMap(
            type ->
                EdgeValues.ZONES.stream()
                    .limit(type.matches("date|timestamp.*|string") ? Integer.MAX_VALUE : 2)
                    .map(zone -> Arguments.of(type, zone)));
  }

  @ParameterizedTest
  @MethodSource("casts")
  void tryFormAndItsFailures(String type, ZoneId zone) throws IOException {
    SparkGet spark = new SparkGet("$.a", type, zone);
    List<Object> values = ROWS.stream().map(spark::from).toList();
    List<Object> failures =
        ROWS.stream()
            .<Object>map(row -> spark.fails(row) ? TypedText.of(spark.found(row)) : null)
            .toList();
    Term term = Term.path(COLUMN, "$.a", ValueType.parse(type));

    Map<String, String> differences = new LinkedHashMap<>();
    for (Map.Entry<String, Path> file : FILES_BY_SHREDDING.entrySet()) {
      List<Object> actual = read(file.getValue(), term, zone);
      List<Object> actualFailures = read(file.getValue(), term.failures(), zone);
      for (int row = 0; row < ROWS.size(); row++) {
        if (!Objects.equals(actual.get(row), values.get(row))
            || !Objects.equals(actualFailures.get(row), failures.get(row))) {
          differences.putIfAbsent(
              TypedText.of(spark.found(ROWS.get(row))),
              "Spark %s, Varve %s (failure %s), shredding %s%n"
                  .formatted(
                      values.get(row), actual.get(row), actualFailures.get(row), file.getKey()));
        }
      }
    }
    assertThat(differences).isEmpty();
  }

  static Stream<String> typesThatCanFail() {
    return EdgeValues.SCALAR_TYPES.stream().filter(type -> !type.equals("string"));
  }

  @ParameterizedTest
  @MethodSource("typesThatCanFail")
  void strictFormFailsAtSparksFirstFailure(String type) {
    SparkGet spark = new SparkGet("$.a", type, ZoneOffset.UTC);
    int first =
        IntStream.range(0, ROWS.size())
            .filter(row -> spark.fails(ROWS.get(row)))
            .min()
            .orElseThrow();
    Term term = Term.path(COLUMN, "$.a", ValueType.parse(type)).strict();

    FILES_BY_SHREDDING.forEach(
        (shredding, file) ->
            assertThatExceptionOfType(BadRowException.class)
                .as(shredding)
                .isThrownBy(() -> read(file, term, ZoneOffset.UTC))
                .withMessageContainingAll("$.a", type)
                .satisfies(e -> assertThat(e.row()).isEqualTo(first)));
  }

  private static List<Object> read(Path file, Term term, ZoneId zone) throws IOException {
    List<Object> values = new ArrayList<>();
    ReadRequest request = ReadRequest.builder().select(term).timeZone(zone).build();
    try (VariantReader reader = VariantReader.open(file, request, ALLOCATOR)) {
      while (reader.loadNextBatch()) {
        for (int row = 0; row < reader.getVectorSchemaRoot().getRowCount(); row++) {
          values.add(ArrowValues.get(reader.getVectorSchemaRoot().getVector(0), row));
        }
      }
    }
    return values;
  }
}
