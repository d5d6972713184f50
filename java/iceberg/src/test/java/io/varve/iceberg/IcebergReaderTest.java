package io.varve.iceberg;

import static io.varve.iceberg.Tables.EVENTS;
import static io.varve.iceberg.Tables.SHREDDED;
import static org.apache.iceberg.expressions.Expressions.bucket;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.Filter;
import io.varve.ReadProfile;
import io.varve.ReadProfile.Counter;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.VariantReader;
import io.varve.VariantWriter;
import io.varve.WriteOptions;
import io.varve.WrittenFile;
import io.varve.iceberg.internal.format.ArrowRecords;
import io.varve.iceberg.internal.types.RecordAdapter;
import io.varve.internal.batch.RowBuffer;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.RandomGenericData;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IcebergReaderTest {
  private static final Term ID = Term.column("id");
  private static final Term N = Term.path("payload", "$.n", ValueType.BIGINT);

  private final BufferAllocator allocator = new RootAllocator();
  private ReadProfile profile;

  @AfterEach
  void nothingLeaks() {
    allocator.close();
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void readsEveryType(Engine writer) throws IOException {
    Table table = Tables.create(AllTypes.EVERYTHING, SHREDDED);
    List<Record> records = RandomGenericData.generate(table.schema(), 300, 5);
    writer.run(() -> Tables.append(table, records));

    assertThat(wholeRows(table.newScan())).isEqualTo(Values.sorted(records));
  }

  @Test
  void filesOfEveryFormatAndLayoutGiveOneAnswer() throws IOException {
    Table table = Tables.create(EVENTS, Map.of());
    Engine.STOCK.run(() -> Tables.append(table, Tables.events(0, 20)));
    DataFile avro =
        Tables.commit(table, Tables.write(table, EVENTS, FileFormat.AVRO, Tables.events(20, 40)))
            .get(0);
    Tables.appendArrow(table, Tables.events(40, 60));
    table.updateProperties().set(TableProperties.PARQUET_SHRED_VARIANTS, "true").commit();
    Engine.STOCK.run(() -> Tables.append(table, Tables.events(60, 80)));
    Tables.appendArrow(table, Tables.events(80, 100));
    Tables.deletePositions(table, avro, 2);
    Term qty = Term.path("payload", "$.items[0].qty", ValueType.INT);

    List<Object> found = first(table.newScan(), select(N).where(Filter.equal(qty, 2)));

    assertThat(found)
        .isEqualTo(LongStream.range(0, 100).filter(n -> n % 5 == 2 && n != 22).boxed().toList());
    assertThat(wholeRows(table.newScan())).isEqualTo(Tables.stockRows(table));
    assertThat(first(table.newScan(), select(ID).limit(25))).hasSize(25);
  }

  @Test
  void appliesDeletionVectorsAndEqualityDeletes() throws IOException {
    Table table = Tables.create(EVENTS, SHREDDED);
    DataFile file = Tables.appendArrow(table, Tables.events(0, 6)).get(0);
    long before = table.currentSnapshot().snapshotId();
    Tables.deletePositions(table, file, 0, 3);
    Schema key = EVENTS.select("id");
    Tables.deleteEqual(table, key, Tables.record(key, 3L), Tables.record(key, 4L));
    Tables.appendArrow(table, Tables.events(4, 5));

    assertThat(first(table.newScan(), select(N))).containsExactly(1L, 2L, 5L, 4L);
    assertThat(first(table.newScan(), select(Term.rowPosition()))).containsExactly(1L, 2L, 5L, 0L);
    assertThat(wholeRows(table.newScan())).isEqualTo(Tables.stockRows(table));
    assertThat(first(table.newScan().useSnapshot(before), select(N))).hasSize(6);
  }

  @Test
  void anEqualityDeleteOutlivesItsNestedKey() throws IOException {
    StructType user =
        StructType.of(
            optional(4, "name", Types.StringType.get()),
            optional(5, "age", Types.IntegerType.get()));
    Table table =
        Tables.create(TypeUtil.join(EVENTS, new Schema(optional(3, "user", user))), Map.of());
    Schema schema = table.schema();
    Function<String, Record> named = name -> GenericRecord.create(user).copy("name", name);
    Tables.appendArrow(
        table,
        List.of(
            Tables.record(schema, 1L, null, named.apply("a")),
            Tables.record(schema, 2L, null, named.apply("b"))));
    Schema key = schema.select("user.name");
    Tables.deleteEqual(
        table,
        key,
        Tables.record(
            key, GenericRecord.create(key.findType("user").asStructType()).copy("name", "a")));

    assertThat(first(table.newScan(), select(ID))).containsExactly(2L);
    table.updateSchema().deleteColumn("user.name").commit();
    assertThat(first(table.newScan(), select(ID))).containsExactly(2L);
  }

  @Test
  void followsSchemaEvolution() throws IOException {
    Schema first =
        TypeUtil.join(
            EVENTS,
            new Schema(
                optional(3, "count", Types.IntegerType.get()),
                optional(4, "ratio", Types.FloatType.get()),
                optional(5, "price", Types.DecimalType.of(5, 2)),
                optional(6, "note", Types.StringType.get())));
    Table table = Tables.create(first, SHREDDED);
    Tables.appendArrow(
        table,
        List.of(
            Tables.record(
                first, 1L, Values.variant("{\"n\":8}"), 2, 0.5f, new BigDecimal("1.25"), "old")));
    long before = table.currentSnapshot().snapshotId();
    table
        .updateSchema()
        .renameColumn("payload", "body")
        .renameColumn("id", "key")
        .updateColumn("count", Types.LongType.get())
        .updateColumn("ratio", Types.DoubleType.get())
        .updateColumn("price", Types.DecimalType.of(20, 2))
        .deleteColumn("note")
        .addRequiredColumn("region", Types.StringType.get(), Literal.of("west"))
        .addColumn("extra", Types.VariantType.get())
        .commit();
    table.updateSchema().addColumn("note", Types.StringType.get()).moveFirst("note").commit();

    assertThat(wholeRows(table.newScan()))
        .containsExactly("(NULL, 1, {n=8}, 2, 0.5, 1.25, west, NULL)")
        .isEqualTo(Tables.stockRows(table));
    assertThat(
            first(
                table.newScan(),
                select(Term.path("body", "$.n", ValueType.INT))
                    .where(Filter.equal(Term.column("region"), "west"))))
        .containsExactly(8);
    assertThat(first(table.newScan().useSnapshot(before), select(N).where(Filter.equal(ID, 1))))
        .containsExactly(8L);
  }

  @Test
  void readsImportedFilesByMappingOrPosition() throws IOException {
    Schema schema = TypeUtil.join(EVENTS, new Schema(optional(3, "day", Types.DateType.get())));
    Table table =
        Tables.create(schema, PartitionSpec.builderFor(schema).identity("day").build(), Map.of());
    OutputFile plain = table.io().newOutputFile(table.location() + "/plain.parquet");
    WrittenFile written;
    try (OutputStream out = plain.create();
        RowBuffer rows = new RecordAdapter().buffer(EVENTS, null);
        VariantWriter writer =
            VariantWriter.open(out, rows.batch().getSchema(), WriteOptions.defaults())) {
      Tables.events(7, 8).forEach(rows::add);
      writer.write(rows.batch());
      written = writer.finish();
    }
    DataFile file =
        DataFiles.builder(table.spec())
            .withPath(plain.location())
            .withFileSizeInBytes(written.length())
            .withRecordCount(1)
            .withPartitionPath("day=2024-02-29")
            .build();
    Tables.commit(table, List.of(file));
    table.updateSchema().renameColumn("id", "key").commit();

    assertThat(wholeRows(table.newScan()))
        .singleElement()
        .asString()
        .startsWith("(7, {")
        .endsWith(", 2024-02-29)");

    NameMapping onlyPayload = NameMapping.of(MappedField.of(2, List.of("other", "payload")));
    table.updateSchema().makeColumnOptional("key").commit();
    table
        .updateProperties()
        .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(onlyPayload))
        .commit();
    assertThat(wholeRows(table.newScan()))
        .singleElement()
        .asString()
        .startsWith("(NULL, {")
        .contains("n=7");
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void skipsFilesByVariantBounds(Engine writer) throws IOException {
    Table table = Tables.create(EVENTS, SHREDDED);
    for (long from : new long[] {0, 100, 200}) {
      writer.run(() -> Tables.append(table, Tables.events(from, from + 100)));
    }

    assertThat(first(table.newScan(), select(ID).where(Filter.equal(N, 150))))
        .containsExactly(150L);
    assertThat(profile.get(Counter.FILES_SKIPPED)).isEqualTo(2);
    assertThat(profile.get(Counter.FILES_READ)).isEqualTo(1);

    assertThat(first(table.newScan(), select(ID).where(Filter.equal(N, 150)).pruning(false)))
        .containsExactly(150L);
    assertThat(profile.get(Counter.FILES_SKIPPED)).isZero();
  }

  @Test
  void skipsNoFileThatHasAMatchInAFallbackOrANan() throws IOException {
    Table table = Tables.create(EVENTS, Tables.shredding("n tinyint, f double"));
    Tables.appendArrow(table, Tables.events("{\"n\":3}", "{\"n\":5000}", null));
    Tables.appendArrow(
        table,
        Stream.of(2.0, Double.NaN)
            .map(
                f -> Tables.record(EVENTS, 9L, Values.object(Map.of("f", Variants.of((double) f)))))
            .toList());
    Term f = Term.path("payload", "$.f", ValueType.DOUBLE);

    assertThat(first(table.newScan(), select(N).where(Filter.greaterThan(N, 100))))
        .containsExactly(5000L);
    assertThat(first(table.newScan(), select(f).where(Filter.greaterThan(f, 5.0))))
        .containsExactly(Double.NaN);
    assertThat(first(table.newScan(), select(ID).where(Filter.isNotNull(Term.column("payload")))))
        .hasSize(4);
    assertThat(first(table.newScan(), select(ID).where(Filter.isNull(N)))).hasSize(3);
  }

  @Test
  void icebergPlansWithFiltersOnOrdinaryColumns() throws IOException {
    Table table =
        Tables.create(EVENTS, PartitionSpec.builderFor(EVENTS).bucket("id", 4).build(), SHREDDED);
    Tables.appendArrow(table, Tables.events(0, 100));

    assertThat(
            first(table.newScan(), select(N).where(Filter.equal(ID, 50).and(Filter.atLeast(N, 0)))))
        .containsExactly(50L);
    assertThat(profile.get(Counter.FILES_SKIPPED)).isEqualTo(3);
  }

  @Test
  void planningLosesNoRowOfAnyType() throws IOException {
    Table table = Tables.create(AllTypes.PRIMITIVES, Map.of());
    List<Record> records = RandomGenericData.generate(table.schema(), 24, 6);
    for (int from = 0; from < records.size(); from += 8) {
      Tables.appendArrow(table, records.subList(from, from + 8));
    }
    Random random = new Random(7);

    for (NestedField column : table.schema().columns()) {
      Object value = literal(someValue(records, column, random));
      Term term = Term.column(column.name());
      for (Filter test :
          List.of(
              Filter.equal(term, value),
              Filter.atMost(term, value),
              Filter.greaterThan(term, value))) {
        Filter filter =
            random.nextBoolean() ? test : Filter.not(test.or(Filter.isNull(Term.column("int"))));
        ReadRequest.Builder request = select(Term.column("long")).where(filter);
        assertThat(first(table.newScan(), request))
            .as("%s", filter)
            .isEqualTo(first(table.newScan(), request.pruning(false)));
      }
    }
  }

  @Test
  void aScansOwnFilterKeepsWhatStockKeeps() throws IOException {
    Table table = Tables.create(AllTypes.PRIMITIVES, Map.of());
    List<Record> records = RandomGenericData.generate(table.schema(), 60, 8);
    Tables.appendArrow(table, records);
    List<Expression> filters =
        List.of(
            Expressions.lessThan("int", 0),
            Expressions.not(Expressions.greaterThan("long", 5)),
            Expressions.notEqual("boolean", true),
            Expressions.or(Expressions.isNaN("float"), Expressions.isNull("string")),
            Expressions.and(
                Expressions.notNaN("double"), Expressions.greaterThan("date", "1970-01-01")),
            Expressions.greaterThanOrEqual("double", 0.0),
            Expressions.notIn("string", "", "a"),
            Expressions.notStartsWith("string", "a"),
            Expressions.greaterThan("timestamptz_ns", "1970-01-01T00:00:00+00:00"),
            Expressions.or(
                Expressions.equal(bucket("long", 3), 1), Expressions.lessThan("int", 0)));

    for (Expression filter : filters) {
      List<Record> stock = Tables.read(IcebergGenerics.read(table).where(filter));
      assertThat(stock).as("%s", filter).isNotEmpty().hasSizeLessThanOrEqualTo(records.size());
      assertThat(wholeRows(table.newScan().filter(filter)))
          .as("%s", filter)
          .isEqualTo(Values.sorted(stock));
      assertThat(wholeRows(table.newScan().project(table.schema().select("time")).filter(filter)))
          .hasSameSizeAs(stock);
    }
  }

  @Test
  void anEmptyTableHasASchemaAndChecksTheRequest() throws IOException {
    Table table = Tables.create(EVENTS, SHREDDED);

    assertThat(wholeRows(table.newScan())).isEmpty();
    assertThatThrownBy(() -> first(table.newScan(), select(Term.column("nope"))))
        .hasMessageContaining("nope");
    assertThatThrownBy(() -> first(table.newScan(), select(Term.column("payload").stillShredded())))
        .hasMessageContaining("can't stay shredded");
    assertThatThrownBy(
            () ->
                first(
                    table.newScan().project(MetadataColumns.schemaWithRowLineage(EVENTS)),
                    select(ID)))
        .hasMessageContaining("_row_id");
  }

  private static Object someValue(List<Record> records, NestedField column, Random random) {
    List<Object> values =
        records.stream().map(r -> r.getField(column.name())).filter(Objects::nonNull).toList();
    return values.get(random.nextInt(values.size()));
  }

  private static Object literal(Object value) {
    if (value instanceof ByteBuffer bytes) {
      return ByteBuffers.toByteArray(bytes);
    }
    return value instanceof OffsetDateTime time ? time.toInstant() : value;
  }

  private static ReadRequest.Builder select(Term term) {
    return ReadRequest.builder().select(term);
  }

  private List<String> wholeRows(TableScan scan) throws IOException {
    return Values.sorted(
        ArrowRecords.read(
            IcebergReader.open(scan, ReadRequest.builder().build(), allocator), scan.schema()));
  }

  /** The values of the first column. */
  private List<Object> first(TableScan scan, ReadRequest.Builder request) throws IOException {
    List<Object> values = new ArrayList<>();
    try (VariantReader reader = IcebergReader.open(scan, request.build(), allocator)) {
      while (reader.loadNextBatch()) {
        FieldVector vector = reader.getVectorSchemaRoot().getVector(0);
        IntStream.range(0, vector.getValueCount()).mapToObj(vector::getObject).forEach(values::add);
      }
      profile = reader.profile();
    }
    return values;
  }
}
