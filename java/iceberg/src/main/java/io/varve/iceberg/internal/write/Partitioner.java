package io.varve.iceberg.internal.write;

import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.iceberg.internal.types.IcebergColumns;
import io.varve.iceberg.internal.types.ValueReader;
import io.varve.iceberg.internal.types.ValueReaders;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.model.Column;
import io.varve.internal.scan.PreparedScan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/** Divides the rows of a batch among a table's partitions, with Iceberg's own transforms. */
public final class Partitioner {
  /**
   * The rows of a batch that belong to one partition.
   *
   * @param partition the partition's values, in Iceberg's internal form
   * @param rows the indexes of the rows in ascending order, or null for the whole batch
   */
  public record Part(List<Object> partition, int[] rows) {}

  private record Source(int position, Type type, Function<Object, ?> transform) {}

  private final int width;
  private final List<Source> inputs = new ArrayList<>();
  private final List<Column> columns;
  private final ReadRequest request;

  public Partitioner(Schema schema, PartitionSpec spec) {
    this.width = spec.fields().size();
    List<Term> terms = new ArrayList<>();
    Set<Integer> sourceIds = new HashSet<>();
    for (int position = 0; position < width; position++) {
      PartitionField field = spec.fields().get(position);
      if (!field.transform().isVoid()) {
        Type type = schema.findType(field.sourceId());
        inputs.add(new Source(position, type, bind(field, type)));
        terms.add(Term.column(field.sourceId()).as(field.name()));
        sourceIds.add(field.sourceId());
      }
    }
    this.columns = IcebergColumns.forWrite(TypeUtil.select(schema, sourceIds));
    this.request = ReadRequest.builder().build().withSelect(terms);
  }

  @SuppressWarnings("unchecked") // The values have the type that the transform is bound to.
  private static Function<Object, ?> bind(PartitionField field, Type type) {
    return ((Transform<Object, ?>) field.transform()).bind(type);
  }

  public List<Part> split(NativeBatch batch) {
    if (batch.rows() == 0) {
      return List.of();
    }
    if (inputs.isEmpty()) {
      return List.of(new Part(Arrays.asList(new Object[width]), null));
    }
    try (VectorSchemaRoot sources =
        PreparedScan.evaluate(batch, columns, request, RowBuffer.ALLOCATOR)) {
      Map<List<Object>, IntStream.Builder> groups = group(sources);
      return groups.entrySet().stream()
          .map(
              group ->
                  new Part(
                      group.getKey(),
                      groups.size() == 1 ? null : group.getValue().build().toArray()))
          .toList();
    }
  }

  private Map<List<Object>, IntStream.Builder> group(VectorSchemaRoot sources) {
    ValueReader[] readers = new ValueReader[width];
    Arrays.fill(readers, (ValueReader) row -> null);
    for (int i = 0; i < inputs.size(); i++) {
      Source input = inputs.get(i);
      FieldVector vector = sources.getVector(i);
      readers[input.position()] =
          ValueReaders.nullable(
              vector,
              ValueReaders.internal(input.type(), vector).andThen(input.transform()::apply));
    }

    Map<List<Object>, IntStream.Builder> groups = new LinkedHashMap<>();
    Object[] values = new Object[width];
    IntStream.Builder group = null;
    for (int row = 0; row < sources.getRowCount(); row++) {
      for (int position = 0; position < width; position++) {
        Object value = readers[position].read(row);
        if (!Objects.equals(value, values[position])) {
          values[position] = value;
          group = null;
        }
      }
      if (group == null) {
        group = groups.computeIfAbsent(Arrays.asList(values.clone()), key -> IntStream.builder());
      }
      group.add(row);
    }
    return groups;
  }
}
