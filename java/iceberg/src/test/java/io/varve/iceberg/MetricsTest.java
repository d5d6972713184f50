package io.varve.iceberg;

import static io.varve.iceberg.Tables.EVENTS;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.WriteOptions;
import io.varve.iceberg.internal.format.ArrowRecords;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.RandomGenericData;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantObject;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetricsTest {
  @ParameterizedTest
  @ValueSource(strings = {"none", "counts", "truncate(3)", "truncate(16)", "full"})
  void agreeWithStocksForTheSameRows(String mode) throws IOException {
    Table table =
        Tables.create(
            AllTypes.EVERYTHING,
            Map.of(
                TableProperties.DEFAULT_WRITE_METRICS_MODE,
                mode,
                TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + "odd name!",
                "truncate(1)"));
    List<Record> records = RandomGenericData.generate(table.schema(), 200, 4);

    DataFile ours = Tables.appendArrow(table, records).get(0);
    DataFile stock = Engine.STOCK.run(() -> Tables.append(table, records)).get(0);

    assertThat(ours.recordCount()).isEqualTo(stock.recordCount());
    assertThat(ours.columnSizes().keySet()).isEqualTo(stock.columnSizes().keySet());
    assertThat(ours.valueCounts()).isEqualTo(stock.valueCounts());
    assertThat(ours.nullValueCounts()).isEqualTo(stock.nullValueCounts());
    assertThat(ours.nanValueCounts()).isEqualTo(stock.nanValueCounts());
    assertThat(texts(ours.lowerBounds())).isEqualTo(texts(stock.lowerBounds()));
    assertThat(texts(ours.upperBounds())).isEqualTo(texts(stock.upperBounds()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"counts", "truncate(2)", "full"})
  void agreeWithWhatIcebergDerivesFromTheSameFile(String mode) throws IOException {
    Table table =
        Tables.create(
            EVENTS,
            Tables.with(
                Tables.SHREDDED,
                TableProperties.DEFAULT_WRITE_METRICS_MODE,
                mode,
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                "30000"));
    List<Record> records = new ArrayList<>();
    for (int i = 0; i < 6000; i++) {
      Map<String, VariantValue> fields = new HashMap<>();
      fields.put("tiny", Variants.of((byte) (i % 100)));
      fields.put("long", Variants.of(i * 10_000_000_000L));
      fields.put("flag", Variants.of(i % 2 == 0));
      fields.put("double", Variants.of(i + 0.5));
      fields.put("decimal", Variants.of(BigDecimal.valueOf(i, 2)));
      fields.put("wide", Variants.of(new BigDecimal("1234567890123456789012." + i % 10)));
      fields.put("it's.a\nkey", Variants.of("text " + i));
      fields.put("binary", Variants.of(ByteBuffer.wrap(new byte[] {1, 2, (byte) i})));
      fields.put("date", Variants.ofDate(i));
      fields.put("time", Variants.ofTime(i));
      fields.put("instant", Variants.ofTimestamptz(i));
      fields.put("local", Variants.ofTimestampntzNanos(i * 1000L));
      fields.put("some nulls", i % 3 == 0 ? Variants.ofNull() : Variants.of(i));
      fields.put("mixed", i == 5000 ? Variants.of("x") : Variants.of(i));
      records.add(Tables.record(EVENTS, (long) i, i == 7 ? null : Values.object(fields)));
    }

    DataFile file = Tables.appendArrow(table, records).get(0);

    Metrics derived =
        ParquetUtil.fileMetrics(table.io().newInputFile(file), MetricsConfig.forTable(table));
    assertThat(file.columnSizes()).isEqualTo(derived.columnSizes());
    assertThat(file.valueCounts()).isEqualTo(derived.valueCounts());
    assertThat(file.nullValueCounts()).isEqualTo(derived.nullValueCounts());
    assertThat(bounds(file.lowerBounds()))
        .isEqualTo(bounds(derived.lowerBounds()))
        .hasSize(mode.equals("counts") ? 0 : 13);
    assertThat(bounds(file.upperBounds())).isEqualTo(bounds(derived.upperBounds()));
    assertThat(texts(file.upperBounds())).isEqualTo(texts(derived.upperBounds()));
  }

  @Test
  void pathsWithAFallbackOrInAnArrayHaveNoBounds() throws IOException {
    Table table = Tables.create(EVENTS, Tables.shredding("a bigint, b[] bigint, c.d bigint"));

    DataFile file =
        Tables.appendArrow(
                table,
                Tables.events("{\"a\":3,\"b\":[1],\"c\":{\"d\":4}}", "{\"a\":\"x\",\"c\":5}"))
            .get(0);

    assertThat(bounds(file.lowerBounds())).containsOnlyKeys("$['c']['d']");
  }

  @Test
  void aScalarHasItsBoundsAtTheRoot() throws IOException {
    Table table = Tables.create(EVENTS, Tables.SHREDDED);

    DataFile file = Tables.appendArrow(table, Tables.events("\"b\"", "\"a\"")).get(0);

    assertThat(bounds(file.lowerBounds())).isEqualTo(Map.of("$", "STRING a"));
  }

  @Test
  void stringBoundsAreMergedInByteOrder() throws IOException {
    Table table =
        Tables.create(
            EVENTS,
            Tables.with(
                Tables.shredding("s string"), TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "1"));

    DataFile file;
    try (IcebergWriter writer = IcebergWriter.open(table, WriteOptions.defaults())) {
      ArrowRecords.write(writer, EVENTS, Tables.events("{\"s\":\"\uD800\uDC00\"}"));
      ArrowRecords.write(writer, EVENTS, Tables.events("{\"s\":\"\uE000\"}"));
      file = writer.finish().get(0);
    }

    assertThat(file.splitOffsets()).hasSize(2);
    assertThat(bounds(file.lowerBounds())).containsValue("STRING \uE000");
    assertThat(bounds(file.upperBounds())).containsValue("STRING \uD800\uDC00");
  }

  @Test
  void aCutUpperBoundIsRoundedUpOrLeftOut() throws IOException {
    Table table = Tables.create(EVENTS, Tables.SHREDDED);
    byte[] highest = new byte[24];
    Arrays.fill(highest, (byte) 0xFF);
    Variant value =
        Values.object(
            Map.of(
                "low",
                Variants.of(ByteBuffer.wrap(new byte[24])),
                "high",
                Variants.of(ByteBuffer.wrap(highest))));

    DataFile file = Tables.appendArrow(table, List.of(Tables.record(EVENTS, 1L, value))).get(0);

    assertThat(bounds(file.lowerBounds())).hasSize(2);
    assertThat(bounds(file.upperBounds()))
        .isEqualTo(Map.of("$['low']", "BINARY buffer " + "00".repeat(15) + "01"));
  }

  @Test
  void nanIsCountedAndBoundsNothing() throws IOException {
    Schema schema = TypeUtil.join(EVENTS, new Schema(optional(3, "f", Types.DoubleType.get())));
    Table table = Tables.create(schema, Tables.SHREDDED);
    List<Record> records =
        Stream.of(Double.NaN, 2.0)
            .map(
                f ->
                    Tables.record(
                        schema, 1L, Values.object(Map.of("f", Variants.of((double) f))), f))
            .toList();

    DataFile file = Tables.appendArrow(table, records).get(0);

    assertThat(file.nanValueCounts()).isEqualTo(Map.of(3, 1L));
    assertThat(file.upperBounds())
        .containsEntry(3, Conversions.toByteBuffer(Types.DoubleType.get(), 2.0))
        .doesNotContainKey(2);
  }

  private static Map<Integer, String> texts(Map<Integer, ByteBuffer> bounds) {
    Map<Integer, String> texts = new TreeMap<>();
    bounds.forEach((id, bytes) -> texts.put(id, Values.text(bytes)));
    return texts;
  }

  /** The exact type and the value of each path of {@code payload}. */
  private static Map<String, String> bounds(Map<Integer, ByteBuffer> bounds) {
    Map<String, String> paths = new TreeMap<>();
    if (bounds.containsKey(2)) {
      VariantObject object =
          Variant.from(bounds.get(2).slice().order(ByteOrder.LITTLE_ENDIAN)).value().asObject();
      for (String path : object.fieldNames()) {
        paths.put(
            path,
            object.get(path).type() + " " + Values.text(object.get(path).asPrimitive().get()));
      }
    }
    return paths;
  }
}
