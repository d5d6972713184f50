package io.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WriterInputsTest extends ArrowTest {
  private static final String OBJECT = "{\"a\":1,\"text\":\"more than twelve bytes, größe\"}";
  private static final Term PAYLOAD = Term.column("payload");

  @Test
  void parsingAStringAndStoringItAreTwoChoices() throws IOException {
    write(events("[1]", null), JSON);
    assertThat(read(PAYLOAD)).containsExactly("[1]", null);
    write(events("[1]", null), WriteOptions.builder().typed("payload").build());
    assertThat(read(PAYLOAD)).containsExactly("\"[1]\"", null);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aVariantStructComesInEitherOrder(boolean valueFirst) throws IOException {
    List<Field> parts = new ArrayList<>(Variants.field("payload").getChildren());
    Collections.rotate(parts, valueFirst ? 0 : 1);
    Field field =
        valueFirst
            ? Variants.field("payload")
            : new Field("payload", FieldType.nullable(ArrowType.Struct.INSTANCE), parts);
    StructVector variants = (StructVector) field.createVector(allocator);
    try (VarCharVector json = strings("json", OBJECT);
        StructVector parsed = Variants.parseJson(json)) {
      parts.forEach(
          part ->
              variants
                  .getChild(part.getName())
                  .copyFromSafe(0, 0, parsed.getChild(part.getName())));
    }
    variants.setIndexDefined(0);
    variants.setValueCount(2);
    assertThat(write(VectorSchemaRoot.of(variants), WriteOptions.defaults()).shredding())
        .containsEntry("payload", "$.a bigint, $.text string");
    assertThat(read(PAYLOAD)).containsExactly(OBJECT, null);
  }

  @Test
  void largeAndViewStringsAreParsed() throws IOException {
    for (var vector :
        List.of(
            new LargeVarCharVector("payload", allocator),
            new ViewVarCharVector("payload", allocator))) {
      vector.allocateNew();
      vector.setSafe(0, OBJECT.getBytes(UTF_8));
      vector.setSafe(1, "1".getBytes(UTF_8));
      vector.setValueCount(2);
      write(VectorSchemaRoot.of(vector), JSON);
      assertThat(read(PAYLOAD)).containsExactly(OBJECT, "1");
    }
  }

  @Test
  void dictionariesAreDecoded() throws IOException {
    DictionaryEncoding encoding = new DictionaryEncoding(7, false, null);
    List<FieldVector> columns = new ArrayList<>();
    for (String name : List.of("payload", "text")) {
      IntVector keys =
          new IntVector(name, new FieldType(true, encoding.getIndexType(), encoding), allocator);
      keys.setSafe(0, 1);
      keys.setSafe(2, 0);
      keys.setValueCount(3);
      columns.add(keys);
    }
    try (VarCharVector values = strings("values", "1", OBJECT);
        VectorSchemaRoot batch = new VectorSchemaRoot(columns);
        VariantWriter writer = VariantWriter.open(file(), batch.getSchema(), JSON)) {
      writer.write(
          batch, new DictionaryProvider.MapDictionaryProvider(new Dictionary(values, encoding)));
      assertThat(writer.finish().columns()).extracting(ColumnStats::type).endsWith("string");
    }
    assertThat(read(PAYLOAD)).containsExactly(OBJECT, null, "1");
    assertThat(read(Term.column("text"))).containsExactly(OBJECT, null, "1");
  }

  @Test
  void anArrowReaderIsDrained() throws IOException {
    write(events(numbered(10, "[#]")), JSON);
    Path copy = folder.resolve("copy.parquet");
    try (VariantReader reader =
            VariantReader.open(
                file(), ReadRequest.builder().batchSize(3, 1 << 20).build(), allocator);
        VariantWriter writer =
            VariantWriter.open(
                copy, reader.getVectorSchemaRoot().getSchema(), WriteOptions.defaults())) {
      writer.write(reader);
      assertThat(writer.finish().columns().get(1).fieldId()).hasValue(2);
    }
    assertThat(read(FileSlice.of(copy), select(PAYLOAD).build()))
        .containsExactly(numbered(10, "[#]"));
  }

  @Test
  void rawStructsWithAnOddOffsetAreTakenOver() throws IOException {
    try (VectorSchemaRoot batch = events("0", "1", "2", null, "4", "5");
        ArrowSchema schema = ArrowSchema.allocateNew(allocator);
        ArrowArray array = ArrowArray.allocateNew(allocator)) {
      Data.exportSchema(allocator, batch.getSchema(), null, schema);
      try (VariantWriter writer = VariantWriter.open(file(), schema.memoryAddress(), JSON)) {
        Data.exportVectorSchemaRoot(allocator, batch, null, array, schema);
        ArrowArray.Snapshot sliced = array.snapshot();
        sliced.offset = 3;
        sliced.length = 2;
        array.save(sliced);
        writer.write(array.memoryAddress(), schema.memoryAddress());
        writer.finish();
      }
    }
    assertThat(read(PAYLOAD)).containsExactly(null, "4");
  }

  @Test
  void decimalsThatAreOnlyAlignedToEightBytesAreRealigned() throws IOException {
    DecimalVector decimals = new DecimalVector("d", allocator, 30, 2);
    try (var data = allocator.buffer(64);
        var valid = allocator.buffer(8)) {
      valid.setLong(0, 1);
      long skew = data.memoryAddress() % 16 == 0 ? 8 : 0;
      decimals.loadFieldBuffers(new ArrowFieldNode(1, 0), List.of(valid, data.slice(skew, 16)));
    }
    decimals.set(0, new BigDecimal("-12345678901234567890.12"));
    assertThat(decimals.getDataBufferAddress() % 16).isEqualTo(8);
    write(VectorSchemaRoot.of(decimals), WriteOptions.defaults());
    assertThat(read(Term.column("d"))).containsExactly("-12345678901234567890.12");
  }

  @Test
  void aBatchCanBeReusedWhileInferenceStillHoldsItsRows() throws IOException {
    try (VarCharVector json = strings("payload", "{\"a\":1}");
        VarCharVector text = strings("text", "first");
        VariantWriter writer =
            VariantWriter.open(file(), VectorSchemaRoot.of(json, text).getSchema(), JSON)) {
      writer.write(VectorSchemaRoot.of(json, text));
      fill(json, "{\"a\":2}");
      fill(text, "other");
      writer.write(VectorSchemaRoot.of(json, text));
      fill(json, "garbage");
      writer.finish();
    }
    assertThat(read(PAYLOAD)).containsExactly("{\"a\":1}", "{\"a\":2}");
    assertThat(read(Term.column("text"))).containsExactly("first", "other");
  }

  @Test
  void anArrayWithBadOffsetsIsRefusedAndReleased() {
    VectorSchemaRoot batch = events("1", "2", "3");
    batch.getVector("payload").getOffsetBuffer().setInt(4, 1 << 30);
    assertThatThrownBy(() -> write(batch, JSON))
        .isInstanceOf(VarveException.class)
        .hasMessageContaining("not valid Arrow");
  }

  @Test
  void bytesThatAreNotUtf8PassThroughAnOrdinaryStringColumn() throws IOException {
    byte[] bytes = {'a', (byte) 0xff};
    VarCharVector text = new VarCharVector("text", allocator);
    text.setSafe(0, bytes);
    text.setValueCount(1);
    write(VectorSchemaRoot.of(text), WriteOptions.defaults());
    try (VariantReader reader =
        VariantReader.open(file(), ReadRequest.builder().build(), allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(((VarCharVector) reader.getVectorSchemaRoot().getVector(0)).get(0))
          .isEqualTo(bytes);
    }
  }

  @ParameterizedTest
  @EnumSource(Compression.class)
  void finishReturnsWhatACommitNeeds(Compression codec) throws IOException {
    WriteOptions options =
        WriteOptions.builder()
            .json("payload")
            .compression(codec)
            .rowGroupBytes(2000)
            .threads(2)
            .shredding(Shredding.parse("n int"))
            .build();
    WrittenFile written = write(events(numbered(3000, "{\"n\":#}")), options);
    assertThat(written.length()).isEqualTo(Files.size(file()));
    assertThat(written.rows()).isEqualTo(3000);
    assertThat(written.splitOffsets()).hasSizeGreaterThan(2).isSorted().startsWith(4L);
    ColumnStats path = written.columns().get(2);
    assertThat(List.of(path.path(), path.lowerBound(), path.upperBound()))
        .containsExactly(Optional.of("$.n"), Optional.of(0L), Optional.of(2999L));
    assertThat(read(PAYLOAD)).containsExactly(numbered(3000, "{\"n\":#}"));
  }

  @Test
  void mistakesInOptionsAreNamed() {
    Map.of(
            "paylod, which is not a Variant column", WriteOptions.builder().json("paylod"),
            "the page size must be at least 1, not 0", WriteOptions.builder().pageBytes(0),
            "zstd has no level 99", WriteOptions.builder().compression(Compression.ZSTD, 99),
            "nope, which is not a column", WriteOptions.builder().bloomFilter("nope"))
        .forEach(
            (message, options) ->
                assertThatThrownBy(() -> write(events("1"), options.build()))
                    .isInstanceOf(VarveException.class)
                    .hasMessageContaining(message));
    assertThat(folder).isEmptyDirectory();
  }
}
