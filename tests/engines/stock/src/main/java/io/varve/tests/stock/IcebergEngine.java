package io.varve.tests.stock;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.ToIntBiFunction;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;

/** Iceberg's generic reader. */
final class IcebergEngine implements Engine {
  private static CloseableIterable<Record> scan(String folder, String... columns) {
    return IcebergGenerics.read(new HadoopTables().load(folder))
        .select(columns)
        .reuseContainers()
        .build();
  }

  @Override
  public void read(String folder, BiConsumer<Long, org.apache.spark.types.variant.Variant> rows)
      throws IOException {
    try (CloseableIterable<Record> records = scan(folder, "id", "payload")) {
      for (Record record : records) {
        Variant payload = (Variant) record.getField("payload");
        rows.accept(
            (Long) record.getField("id"),
            new org.apache.spark.types.variant.Variant(
                bytes(payload.value().sizeInBytes(), payload.value()::writeTo),
                bytes(payload.metadata().sizeInBytes(), payload.metadata()::writeTo)));
      }
    }
  }

  private static byte[] bytes(int size, ToIntBiFunction<ByteBuffer, Integer> writer) {
    byte[] bytes = new byte[size];
    if (writer.applyAsInt(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), 0) != size) {
      throw new IllegalStateException("Iceberg wrote another size than it announced");
    }
    return bytes;
  }

  /** Iceberg has no path pushdown and no casts, so this walks each value. */
  @Override
  public long[] countValues(String folder, List<TypedPath> paths) throws IOException {
    List<List<Object>> steps = paths.stream().map(TypedPath::steps).toList();
    List<Class<?>> kinds =
        paths.stream()
            .<Class<?>>map(path -> path.type().equals("string") ? String.class : Number.class)
            .toList();
    long[] counts = new long[paths.size()];
    try (CloseableIterable<Record> records = scan(folder, "payload")) {
      for (Record record : records) {
        VariantValue root = ((Variant) record.getField("payload")).value();
        for (int i = 0; i < counts.length; i++) {
          VariantValue leaf = walk(root, steps.get(i));
          counts[i] += leaf != null && kinds.get(i).isInstance(leaf.asPrimitive().get()) ? 1 : 0;
        }
      }
    }
    return counts;
  }

  private static VariantValue walk(VariantValue root, List<Object> steps) {
    VariantValue value = root;
    for (int i = 0; i < steps.size() && value != null; i++) {
      if (steps.get(i) instanceof Integer index) {
        boolean present =
            value.type() == PhysicalType.ARRAY && index < value.asArray().numElements();
        value = present ? value.asArray().get(index) : null;
      } else {
        value =
            value.type() == PhysicalType.OBJECT
                ? value.asObject().get((String) steps.get(i))
                : null;
      }
    }
    return value;
  }
}
