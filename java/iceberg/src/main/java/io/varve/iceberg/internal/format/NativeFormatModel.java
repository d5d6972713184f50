package io.varve.iceberg.internal.format;

import io.varve.VarveException;
import io.varve.iceberg.internal.types.IcebergColumns;
import io.varve.iceberg.internal.types.RowAdapter;
import io.varve.iceberg.internal.types.WriteAdapter;
import io.varve.internal.host.Library;
import io.varve.internal.host.Notices;
import io.varve.internal.host.Settings;
import io.varve.internal.model.Column;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.formats.FormatModel;
import org.apache.iceberg.formats.ModelWriteBuilder;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.InputFile;

/** A Parquet format model that works natively where it can, and else leaves a file to stock. */
public record NativeFormatModel<D, S>(
    FormatModel<D, S> stock, WriteAdapter<D, S> adapter, Predicate<Schema> takes)
    implements FormatModel<D, S> {
  @Override
  public FileFormat format() {
    return stock.format();
  }

  @Override
  public Class<? extends D> type() {
    return stock.type();
  }

  @Override
  public Class<S> schemaType() {
    return stock.schemaType();
  }

  @Override
  public ModelWriteBuilder<D, S> writeBuilder(EncryptedOutputFile file) {
    return new NativeWriteBuilder<>(this, file);
  }

  @Override
  public ReadBuilder<D, S> readBuilder(InputFile file) {
    return adapter instanceof RowAdapter<D, S> rows
        ? new NativeReadBuilder<>(this, rows, file)
        : stock.readBuilder(file);
  }

  /**
   * Whether native code handles a file with this schema. If something prevents that, the reason is
   * logged, or is thrown in strict mode.
   */
  boolean isNative(
      Schema schema, Map<String, String> properties, Supplier<Optional<String>> obstacle) {
    if (schema == null || !takes.test(schema) || !Settings.enabled(properties)) {
      return false;
    }
    Optional<String> reason = Library.failure().or(() -> unsupportedColumn(schema)).or(obstacle);
    reason.ifPresent(text -> Notices.fallBack(text, properties));
    return reason.isEmpty();
  }

  static Optional<String> unsupportedColumn(Schema schema) {
    try {

      return Column.tooDeep(IcebergColumns.forRead(schema));
    } catch (VarveException e) {
      return Optional.of(e.getMessage());
    }
  }
}
