package io.varve.paimon.internal.write;

import io.varve.VarveException;
import io.varve.WriteOptions;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.model.Input;
import io.varve.internal.write.HostParser;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.internal.format.RowCursor;
import io.varve.paimon.internal.format.WriteSpecs;
import io.varve.paimon.internal.types.HeapColumns;
import io.varve.paimon.internal.types.PaimonColumns;
import io.varve.paimon.internal.types.PaimonRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Turns an engine's batch into Paimon's rows, in which each JSON text has become a Variant. */
final class WholeRows {
  private final CoreOptions options;
  private final RowType type;
  private final Set<Integer> json;
  private final HostParser parser;

  WholeRows(TableSchema schema, Set<Integer> json, HostParser parser) {
    this.options = new CoreOptions(schema.options());
    // A row whose Variant is still in another file has a null in the batch.
    this.type =
        new RowType(schema.fields().stream().map(it -> it.newType(it.type().nullable())).toList());
    this.json = json;
    this.parser = parser;
  }

  RowCursor of(NativeBatch batch) {
    WriteSpec spec = spec();
    json.forEach(field -> spec.inputs.put(type.getFieldNames().get(field), Input.JSON));
    try {
      return conformed(batch, spec, type);
    } catch (VarveException e) {
      if (json.isEmpty()) {
        throw e;
      }
      return parsedByHost(batch);
    }
  }

  /** The engine's parser decides what becomes of a text that native code rejects. */
  private RowCursor parsedByHost(NativeBatch batch) {
    List<DataField> fields = new ArrayList<>(type.getFields());
    json.forEach(field -> fields.set(field, fields.get(field).newType(DataTypes.BYTES())));
    RowType withTexts = new RowType(fields);
    WriteSpec spec = spec();
    spec.columns = PaimonColumns.of(withTexts);
    spec.shredding.clear();
    spec.columnOptions.clear();
    RowCursor texts = conformed(batch, spec, withTexts);
    try (RowBuffer parsed = PaimonRows.buffer(type)) {
      GenericRow row = new GenericRow(fields.size());
      for (int i = 0; i < batch.rows(); i++) {
        InternalRow given = texts.at(i);
        for (int field = 0; field < fields.size(); field++) {
          Object value = InternalRowUtils.get(given, field, withTexts.getTypeAt(field));
          row.setField(field, value != null && json.contains(field) ? parse(value) : value);
        }
        parsed.add(row);
      }
      try (NativeBatch whole = NativeBatch.of(parsed.batch(), null)) {
        return conformed(whole, spec(), type);
      }
    }
  }

  private GenericVariant parse(Object text) {
    HostParser.Parsed parsed = parser.parse((byte[]) text);
    return parsed == null ? null : new GenericVariant(parsed.value(), parsed.metadata());
  }

  private WriteSpec spec() {
    WriteSpec spec =
        new WriteSpecs(options.toConfiguration(), type, WriteOptions.defaults())
            .forFile(options.fileCompression());
    spec.trustVariants = true;
    return spec;
  }

  static RowCursor conformed(NativeBatch batch, WriteSpec spec, RowType type) {
    try (VectorSchemaRoot values = NativeWriter.conform(batch, spec)) {
      return new RowCursor(HeapColumns.copy(values, type.getFieldTypes()), type);
    }
  }
}
