package io.varve.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.VariantReader;
import io.varve.iceberg.IcebergReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.commons.io.file.PathUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What each release stored, under tests/fixtures, is still read whole. */
class FixturesTest extends CommandTest {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  static Stream<Path> versions() throws IOException {
    try (Stream<Path> all =
        Files.list(Path.of(System.getProperty("varve.root"), "tests/fixtures"))) {
      return all.filter(Files::isDirectory).toList().stream();
    }
  }

  static Stream<Arguments> targets() throws IOException {
    return versions()
        .flatMap(
            version ->
                Stream.of("shredded.parquet", "unshredded.parquet", "paimon:append", "paimon:keyed")
                    .map(target -> Arguments.of(version, target)));
  }

  @ParameterizedTest
  @MethodSource("targets")
  void filesAndPaimonTablesHoldTheirRecords(Path version, String name) throws IOException {
    PathUtils.copyDirectory(version, folder);
    String target = name.replaceFirst("^(paimon:)?", "$1" + folder + "/");

    assertHoldsRecords(version, read(target).stream().map(row -> parse(row).get("payload")));
    if (name.startsWith("paimon:")) {
      if (name.endsWith("keyed")) {
        // From 0.3.0 on, a table remembers that its key is the record's number.
        String advice =
            version.endsWith("0.1.0") || version.endsWith("0.2.0")
                ? "use a new table"
                : "Load all the records into a new table";
        assertThat(load("{}", target).failed(2)).contains("primary key", advice);
      }
      // The table's stored settings still say how to load it.
      assertThat(load("{\"region\":\"new\",\"user\":{\"id\":1}}", target, "--numbered").succeeded())
          .contains("$.user.id");
      assertThat(read(target, "--select", "region")).contains("{\"region\":\"new\"}");
    }
  }

  @ParameterizedTest
  @MethodSource("versions")
  void theIcebergTableHoldsItsRecords(Path version) throws IOException {
    Path metadata = version.resolve("iceberg/metadata");
    String current =
        "v" + Files.readString(metadata.resolve("version-hint.text")) + ".metadata.json";
    BaseTable table =
        new BaseTable(
            new StaticTableOperations(
                metadata.resolve(current).toString(), new MovedFiles(version.toString())),
            "fixture");
    ReadRequest request =
        ReadRequest.builder().select(Term.path("payload", "$", ValueType.STRING)).build();
    List<JsonNode> payloads = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        VariantReader reader = IcebergReader.open(table, request, allocator)) {
      while (reader.loadNextBatch()) {
        FieldVector texts = reader.getVectorSchemaRoot().getVector(0);
        IntStream.range(0, texts.getValueCount())
            .forEach(row -> payloads.add(parse(texts.getObject(row).toString())));
      }
    }

    assertHoldsRecords(version, payloads.stream());
  }

  /** 0.1.0 wrote no page filters. */
  static Stream<Path> filesOfIds() throws IOException {
    return versions().map(version -> version.resolve("ids.parquet")).filter(Files::exists);
  }

  @ParameterizedTest
  @MethodSource("filesOfIds")
  void storedPageFiltersPassTheirIds(Path file) throws IOException {
    assertThat(Files.readString(file, ISO_8859_1)).contains("varve.page-filters");
    List<String> rows = read(file.toString());
    assertThat(rows).hasSize(50_000);

    for (int row = 0; row < rows.size(); row += 997) {
      String id = parse(rows.get(row)).at("/payload/k").asText();
      assertThat(read(file.toString(), "--where", "$.k:string = '" + id + "'"))
          .containsExactly(rows.get(row));
    }
  }

  private static void assertHoldsRecords(Path version, Stream<JsonNode> payloads)
      throws IOException {
    Comparator<JsonNode> byValue =
        (a, b) ->
            a.isNumber() && b.isNumber()
                ? a.decimalValue().compareTo(b.decimalValue())
                : a.equals(b) ? 0 : 1;
    assertThat(payloads.toList())
        .usingElementComparator((a, b) -> a.equals(byValue, b) ? 0 : 1)
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(version.resolve("records.jsonl")).stream()
                .map(FixturesTest::parse)
                .toList());
  }

  private static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Finds in {@code folder} the files that were written where tests/fixtures/make works. */
  private record MovedFiles(String folder) implements FileIO {
    @Override
    public InputFile newInputFile(String path) {
      return org.apache.iceberg.Files.localInput(path.replace("/tmp/varve-fixtures", folder));
    }

    @Override
    public OutputFile newOutputFile(String path) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String path) {
      throw new UnsupportedOperationException();
    }
  }
}
