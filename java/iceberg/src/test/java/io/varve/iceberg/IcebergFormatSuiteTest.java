package io.varve.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.iceberg.internal.hook.ModelHook;
import io.varve.iceberg.internal.types.RecordAdapter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.BaseFormatModelTests;
import org.apache.iceberg.data.DataTestHelpers;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Iceberg's own tests of a format model, with ours forced on for schemas without a Variant. */
class IcebergFormatSuiteTest extends BaseFormatModelTests<Record> {
  /** These must pass too, but they touch only delete files or encrypted ones. */
  private static final Set<String> LEFT_TO_STOCK =
      Set.of(
          "testPositionDeleteWriterMetricsSingleFile",
          "testPositionDeleteWriterMetricsMultipleFiles",
          "testEqualityDeleteWriterMetricsCollection",
          "testDataWriterAesStreamEncryption",
          "testDataWriterNativeEncryption");

  private long nativeFilesBefore;

  /** Varve leaves Avro and ORC alone. */
  @RegisterExtension
  static final ExecutionCondition ONLY_PARQUET =
      context ->
          context.getDisplayName().matches(".*\\b(AVRO|ORC)\\b.*")
              ? ConditionEvaluationResult.disabled("not Parquet")
              : ConditionEvaluationResult.enabled("Parquet");

  @BeforeAll
  static void forceOn() {
    ModelHook.install(new RecordAdapter(), schema -> true);
  }

  @AfterAll
  static void restore() {
    ModelHook.install(new RecordAdapter());
  }

  @BeforeEach
  void count() {
    nativeFilesBefore = Engine.nativeFiles();
  }

  @AfterEach
  void nativeCodeRan(TestInfo test) {
    if (!LEFT_TO_STOCK.contains(test.getTestMethod().orElseThrow().getName())) {
      assertThat(Engine.nativeFiles()).as("native files").isGreaterThan(nativeFilesBefore);
    }
  }

  @Override
  protected Class<Record> engineType() {
    return Record.class;
  }

  @Override
  protected Object engineSchema(Schema schema) {
    return schema;
  }

  @Override
  protected Record convertToEngine(Record record, Schema schema) {
    return record;
  }

  @Override
  protected void assertEquals(Schema schema, List<Record> expected, List<Record> actual) {
    DataTestHelpers.assertEquals(schema.asStruct(), expected, actual);
  }

  @Override
  protected Object convertConstantToEngine(Type type, Object value) {
    if (value instanceof StructLike struct) {
      Object[] values = new Object[type.asStructType().fields().size()];
      Arrays.setAll(values, position -> struct.get(position, Object.class));
      return Tables.record(type.asStructType().asSchema(), values);
    }
    return value;
  }
}
