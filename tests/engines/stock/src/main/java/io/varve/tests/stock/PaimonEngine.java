package io.varve.tests.stock;

import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;
import org.apache.spark.types.variant.Variant;

/** Paimon's Java reader. */
final class PaimonEngine implements Engine {
  private static Table table(String folder) {
    return FileStoreTableFactory.create(LocalFileIO.create(), new Path(folder));
  }

  private static void scan(Table table, RowType type, Consumer<InternalRow> rows)
      throws IOException {
    ReadBuilder read = table.newReadBuilder().withReadType(type);
    read.newRead().createReader(read.newScan().plan()).forEachRemaining(rows);
  }

  @Override
  public void read(String folder, BiConsumer<Long, Variant> rows) throws IOException {
    Table table = table(folder);
    scan(
        table,
        table.rowType().project("id", "payload"),
        row ->
            rows.accept(
                row.getLong(0),
                new Variant(row.getVariant(1).value(), row.getVariant(1).metadata())));
  }

  @Override
  public void read(RowQuery query, Consumer<List<?>> rows) throws IOException {
    Table table = table(query.source());
    RowType type = table.rowType().project(query.columns());
    ReadBuilder read = table.newReadBuilder().withReadType(type);
    RowQuery.Where where = query.where();
    if (where != null) {
      PredicateBuilder filters = new PredicateBuilder(table.rowType());
      int column = filters.indexOf(where.column());
      read.withFilter(
          where.value() == null
              ? filters.isNull(column)
              : filters.equal(column, BinaryString.fromString(where.value())));
    }
    read.newRead()
        .executeFilter()
        .createReader(read.newScan().plan())
        .forEachRemaining(row -> rows.accept(fields(row, type)));
  }

  private static List<?> fields(InternalRow row, RowType type) {
    return IntStream.range(0, type.getFieldCount())
        .mapToObj(i -> plain(row, i, type.getTypeAt(i)))
        .toList();
  }

  private static List<?> elements(InternalArray array, DataType type) {
    return IntStream.range(0, array.size()).mapToObj(i -> plain(array, i, type)).toList();
  }

  private static Object plain(DataGetters cells, int at, DataType type) {
    Object cell = InternalRowUtils.get(cells, at, type);
    if (cell instanceof InternalRow row) {
      return fields(row, (RowType) type);
    } else if (cell instanceof InternalArray array) {
      return elements(array, ((ArrayType) type).getElementType());
    } else if (cell instanceof InternalMap map) {
      Iterator<?> values = elements(map.valueArray(), ((MapType) type).getValueType()).iterator();
      Map<Object, Object> entries = new HashMap<>();
      elements(map.keyArray(), ((MapType) type).getKeyType())
          .forEach(key -> entries.put(key, values.next()));
      return entries;
    } else if (cell instanceof org.apache.paimon.data.variant.Variant variant) {
      return new Variant(variant.value(), variant.metadata());
    }
    return cell;
  }
}
