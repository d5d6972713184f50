package io.varve.tests.stock;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.spark.types.variant.Variant;

/** A stock reader of tables that have {@code id} and a Variant, {@code payload}. */
interface Engine {
  /** Hands over each row, its value as the bytes that the reader gave. */
  void read(String source, BiConsumer<Long, Variant> rows) throws Exception;

  /** Hands over each row's cells, as {@link ExpectedRows#line} takes them. */
  void read(RowQuery query, Consumer<List<?>> rows) throws Exception;
}
