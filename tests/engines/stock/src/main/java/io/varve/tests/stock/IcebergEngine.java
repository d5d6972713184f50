package io.varve.tests.stock;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToIntBiFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.variants.Variant;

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
        rows.accept((Long) record.getField("id"), encode((Variant) record.getField("payload")));
      }
    }
  }

  @Override
  public void read(RowQuery query, Consumer<List<?>> rows) throws IOException {
    RowQuery.Where where = query.where();
    Expression filter =
        where == null
            ? Expressions.alwaysTrue()
            : where.value() == null
                ? Expressions.isNull(where.column())
                : Expressions.equal(where.column(), where.value());
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(new HadoopTables().load(query.source())).where(filter).build()) {
      for (Record record : records) {
        rows.accept(query.columns().stream().map(name -> plain(record.getField(name))).toList());
      }
    }
  }

  private static Object plain(Object cell) {
    if (cell instanceof Record record) {
      return IntStream.range(0, record.size()).mapToObj(i -> plain(record.get(i))).toList();
    } else if (cell instanceof List<?> items) {
      return items.stream().map(IcebergEngine::plain).toList();
    }
    return cell instanceof Variant variant ? encode(variant) : cell;
  }

  private static org.apache.spark.types.variant.Variant encode(Variant variant) {
    return new org.apache.spark.types.variant.Variant(
        bytes(variant.value().sizeInBytes(), variant.value()::writeTo),
        bytes(variant.metadata().sizeInBytes(), variant.metadata()::writeTo));
  }

  private static byte[] bytes(int size, ToIntBiFunction<ByteBuffer, Integer> writer) {
    byte[] bytes = new byte[size];
    if (writer.applyAsInt(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), 0) != size) {
      throw new IllegalStateException("Iceberg wrote another size than it announced");
    }
    return bytes;
  }
}
