package io.varve.iceberg.internal.read;

import io.varve.VarveException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.DeleteLoader;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.StructLikeSet;
import org.apache.iceberg.util.StructProjection;

/**
 * Finds the positions of the rows that a read must leave out. Equality deletes, and a filter that
 * has no native form, cost a first pass over the columns that they test.
 */
final class DroppedRows {
  private final Table table;
  private final StockRecords stock;
  private final ScanFilter filter;
  private final DeleteLoader loader;

  DroppedRows(Table table, StockRecords stock, ScanFilter filter, DeleteLoader loader) {
    this.table = table;
    this.stock = stock;
    this.filter = filter;
    this.loader = loader;
  }

  /** Returns the positions to drop from a task's file, in ascending order. */
  long[] of(FileScanTask task) throws IOException {
    List<DeleteFile> byPosition = new ArrayList<>();
    Map<Set<Integer>, List<DeleteFile>> byKey = new HashMap<>();
    for (DeleteFile delete : task.deletes()) {
      if (delete.content() == FileContent.EQUALITY_DELETES) {
        byKey
            .computeIfAbsent(Set.copyOf(delete.equalityFieldIds()), ids -> new ArrayList<>())
            .add(delete);
      } else {
        byPosition.add(delete);
      }
    }
    LongStream.Builder positions = LongStream.builder();
    if (!byPosition.isEmpty()) {
      loader.loadPositionDeletes(byPosition, task.file().location()).forEach(positions);
    }
    if (!byKey.isEmpty()) {
      addEqualityDeletes(task, byKey, positions);
    }
    if (filter != null) {
      Schema tested = filter.columns();
      addWhere(task, tested, filter.matcher(tested).negate(), positions);
    }
    return positions.build().sorted().toArray();
  }

  private void addEqualityDeletes(
      FileScanTask task, Map<Set<Integer>, List<DeleteFile>> byKey, LongConsumer positions)
      throws IOException {
    Set<Integer> ids = new HashSet<>();
    byKey.keySet().forEach(ids::addAll);
    Schema tested = withFields(ids);
    Schema read = StockRecords.withPosition(tested);

    Predicate<StructLike> isDropped = row -> false;
    for (Map.Entry<Set<Integer>, List<DeleteFile>> deletes : byKey.entrySet()) {
      Schema key = withFields(deletes.getKey());
      StructLikeSet deleted = loader.loadEqualityDeletes(deletes.getValue(), key);
      StructProjection projection = StructProjection.create(read, key);
      isDropped = isDropped.or(row -> deleted.contains(projection.wrap(row)));
    }
    addWhere(task, tested, isDropped, positions);
  }

  private void addWhere(
      FileScanTask task, Schema tested, Predicate<StructLike> isDropped, LongConsumer positions)
      throws IOException {
    InternalRecordWrapper internal =
        new InternalRecordWrapper(StockRecords.withPosition(tested).asStruct());
    int position = tested.columns().size();
    try (CloseableIterable<Record> records = stock.withPositions(task, tested)) {
      for (Record record : records) {
        if (isDropped.test(internal.wrap(record))) {
          positions.accept(record.get(position, Long.class));
        }
      }
    }
  }

  /**
   * Returns a schema with these fields. It searches older schemas too, since an equality delete's
   * key column may have been dropped from the table.
   */
  private Schema withFields(Set<Integer> ids) {
    List<Schema> schemas = new ArrayList<>(table.schemas().values());
    schemas.sort(Comparator.comparingInt(Schema::schemaId).reversed());
    schemas.add(0, table.schema());
    List<NestedField> fields = List.of();
    Set<Integer> missing = new HashSet<>(ids);
    for (Schema schema : schemas) {
      Schema found = TypeUtil.select(schema, missing);
      missing.removeAll(found.idToName().keySet());
      fields = merge(fields, found.columns());
    }
    if (!missing.isEmpty()) {
      throw new VarveException("No schema of " + table.name() + " has the field ids " + missing);
    }
    return new Schema(fields);
  }

  private static List<NestedField> merge(List<NestedField> newer, List<NestedField> older) {
    Map<Integer, NestedField> merged = new LinkedHashMap<>();
    newer.forEach(field -> merged.put(field.fieldId(), field));
    for (NestedField field : older) {
      NestedField same = merged.get(field.fieldId());
      NestedField.Builder result = NestedField.from(same == null ? field : same);
      if (same != null && same.type().isStructType()) {
        result.ofType(
            StructType.of(
                merge(same.type().asStructType().fields(), field.type().asStructType().fields())));
      } else if (same == null && newer.stream().anyMatch(f -> f.name().equals(field.name()))) {
        result.withName(field.name() + "_" + field.fieldId());
      }
      merged.put(field.fieldId(), result.build());
    }
    return List.copyOf(merged.values());
  }
}
