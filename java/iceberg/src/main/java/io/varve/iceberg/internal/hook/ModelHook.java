package io.varve.iceberg.internal.hook;

import io.varve.iceberg.internal.format.NativeFormatModel;
import io.varve.iceberg.internal.host.IcebergInternals;
import io.varve.iceberg.internal.types.Schemas;
import io.varve.iceberg.internal.types.WriteAdapter;
import io.varve.internal.host.Notices;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.formats.FormatModel;
import org.apache.iceberg.util.Pair;

/**
 * Puts native format models in Iceberg's registry. The registry refuses a second model for a class
 * of rows, so this reaches its private map; it can go when Iceberg lets a model be replaced.
 */
public final class ModelHook {
  private ModelHook() {}

  /** Takes over Parquet files with a Variant column: writes, and for a {@link RowAdapter} reads. */
  public static <D, S> void install(WriteAdapter<D, S> adapter) {
    install(adapter, Schemas::hasVariant);
  }

  /** Takes over the files whose schemas pass a test, in place of an earlier choice. */
  @SuppressWarnings("unchecked") // The registry has a model under the class of its rows.
  public static synchronized <D, S> void install(
      WriteAdapter<D, S> adapter, Predicate<Schema> takes) {
    Map<Object, FormatModel<?, ?>> models = IcebergInternals.models();
    Object key = Pair.of(FileFormat.PARQUET, adapter.rowClass());
    FormatModel<?, ?> present = models.get(key);
    if (present == null) {
      Notices.fallBack(
          "Iceberg has no Parquet model for " + adapter.rowClass().getName(), Map.of());
      return;
    }
    FormatModel<?, ?> stock =
        present instanceof NativeFormatModel<?, ?> ours ? ours.stock() : present;
    models.put(key, new NativeFormatModel<>((FormatModel<D, S>) stock, adapter, takes));
  }

  /** Whether Iceberg has a Parquet model, ours or its own, for the rows of this class. */
  static boolean hasModel(String rowClass) {
    return parquetModels().anyMatch(model -> model.type().getName().equals(rowClass));
  }

  /** Whether any native model is in place. */
  public static boolean isInstalled() {
    return parquetModels().anyMatch(NativeFormatModel.class::isInstance);
  }

  private static Stream<FormatModel<?, ?>> parquetModels() {
    return IcebergInternals.models().values().stream()
        .filter(model -> model.format() == FileFormat.PARQUET);
  }
}
