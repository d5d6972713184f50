package io.varve.spark.internal.write;

import io.varve.internal.DeferredJson;
import org.apache.spark.sql.catalyst.expressions.variant.VariantExpressionEvalUtils;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/** Stands in for Spark's {@code parse_json} where the result only goes to a table's writer. */
public final class VarveParseInWriter {
  private static final byte[] DEFERRED = DeferredJson.metadata();

  private VarveParseInWriter() {}

  public static void startTask() {
    DeferredJson.offer(
        text -> {
          VariantVal parsed =
              VariantExpressionEvalUtils.parseJson(UTF8String.fromBytes(text), false, true);
          return new DeferredJson.Parsed(parsed.getMetadata(), parsed.getValue());
        });
  }

  /** Called by generated code, with the arguments of Spark's own method. */
  public static VariantVal parseJson(
      UTF8String text, boolean allowDuplicateKeys, boolean failOnError) {
    int length = text.numBytes();
    if (length > TextBatch.MAX_NATIVE_BYTES || !DeferredJson.isAccepted()) {
      return VariantExpressionEvalUtils.parseJson(text, allowDuplicateKeys, failOnError);
    }
    byte[] value = DeferredJson.value(length);
    text.writeToMemory(value, Platform.BYTE_ARRAY_OFFSET + value.length - length);
    return new VariantVal(value, DEFERRED);
  }
}
