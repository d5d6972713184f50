package io.varve.spark.internal.write;

import io.varve.internal.write.DeferredJson;
import io.varve.spark.internal.host.Shim;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/** Stands in for Spark's {@code parse_json} where the result only goes to a table's writer. */
public final class VarveParseInWriter {
  private static final byte[] DEFERRED = DeferredJson.metadata();

  /** Spark's parser for the texts that the writer rejects. */
  record Fallback(boolean validatesUnicode) implements DeferredJson.Parser {
    @Override
    public DeferredJson.Parsed parse(byte[] text) {
      VariantVal parsed = Shim.parseJson(UTF8String.fromBytes(text), validatesUnicode);
      return new DeferredJson.Parsed(parsed.getMetadata(), parsed.getValue());
    }
  }

  private VarveParseInWriter() {}

  /** Called by generated code, with the arguments of Spark's own method. */
  public static VariantVal parseJson(
      UTF8String text, boolean allowDuplicateKeys, boolean failOnError) {
    return parseJson(text, allowDuplicateKeys, failOnError, false);
  }

  /**
   * Generated code calls this overload from Spark 4.2 on. A call that allows duplicate keys or
   * returns null is never deferred.
   */
  public static VariantVal parseJson(
      UTF8String text, boolean allowDuplicateKeys, boolean failOnError, boolean validatesUnicode) {
    VariantVal deferred = deferred(text);
    return deferred == null ? Shim.parseJson(text, validatesUnicode) : deferred;
  }

  /**
   * Wraps a text as a Variant for the writer to parse, or returns null if the writer won't take it.
   */
  static VariantVal deferred(UTF8String text) {
    int length = text.numBytes();
    if (length > TextBatch.MAX_NATIVE_BYTES || !DeferredJson.isAccepted()) {
      return null;
    }
    byte[] value = DeferredJson.value(length);
    text.writeToMemory(value, Platform.BYTE_ARRAY_OFFSET + value.length - length);
    return new VariantVal(value, DEFERRED);
  }
}
