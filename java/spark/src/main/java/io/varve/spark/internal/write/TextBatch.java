package io.varve.spark.internal.write;

import io.varve.internal.batch.Kernels;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.model.Input;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/** The texts of one call of {@code parse_json} for a batch of rows, and their Variants. */
final class TextBatch implements AutoCloseable {
  /** Spark limits a Variant to 16 MiB, which no text of this size can reach. */
  static final int MAX_NATIVE_BYTES = 2 << 20;

  private final Kernels.Encode options;
  // Binary, because Spark's strings need not be valid UTF-8.
  private final VarBinaryVector texts = new VarBinaryVector("json", ArrowUtils.rootAllocator());
  private final Map<Integer, UTF8String> oversized = new HashMap<>();
  private int rows;
  private StructVector variants;
  private VarBinaryVector values;
  private VarBinaryVector metadata;

  TextBatch(boolean duplicateKeys) {
    options = new Kernels.Encode(Input.JSON, duplicateKeys, true, true);
  }

  /** Returns the bytes that the text takes. */
  int add(UTF8String text) {
    int row = rows++;
    if (text == null) {
      texts.setNull(row);
      return 0;
    }
    if (text.numBytes() > MAX_NATIVE_BYTES) {
      texts.setNull(row);
      oversized.put(row, text.clone());
    } else {
      ArrowBytes.set(texts, row, text.getBaseObject(), text.getBaseOffset(), text.numBytes());
    }
    return text.numBytes();
  }

  void parse() {
    texts.setValueCount(rows);
    variants = Kernels.encode(texts, options);
    values = (VarBinaryVector) variants.getChild("value");
    metadata = (VarBinaryVector) variants.getChild("metadata");
  }

  /** Returns a row's Variant, or null if it had no text or native code rejected the text. */
  VariantVal variant(int row) {
    return variants == null || variants.isNull(row)
        ? null
        : new VariantVal(values.get(row), metadata.get(row));
  }

  UTF8String text(int row) {
    return texts.isNull(row) ? oversized.get(row) : UTF8String.fromBytes(texts.get(row));
  }

  void clear() {
    if (variants != null) {
      variants.close();
      variants = null;
    }
    RowBuffer.reset(texts);
    oversized.clear();
    rows = 0;
  }

  @Override
  public void close() {
    clear();
    texts.close();
  }
}
