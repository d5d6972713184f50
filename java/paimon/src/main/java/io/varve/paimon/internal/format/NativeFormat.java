package io.varve.paimon.internal.format;

import io.varve.Filter;
import io.varve.WriteOptions;
import io.varve.internal.host.Library;
import io.varve.internal.host.Notices;
import io.varve.internal.host.Settings;
import io.varve.internal.model.Column;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.internal.types.PaimonColumns;
import io.varve.paimon.internal.types.Predicates;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.shredding.MapSelectedKeysMetadataUtils;
import org.apache.paimon.data.shredding.MapSharedShreddingUtils;
import org.apache.paimon.data.variant.VariantMetadataUtils;
import org.apache.paimon.format.FileFormatFactory.FormatContext;
import org.apache.paimon.format.FormatReaderFactory;
import org.apache.paimon.format.FormatWriterFactory;
import org.apache.paimon.format.SimpleStatsExtractor;
import org.apache.paimon.format.parquet.ParquetFileFormat;
import org.apache.paimon.format.parquet.ParquetFileFormatFactory;
import org.apache.paimon.options.CatalogOptions;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.statistics.SimpleColStatsCollector;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;

/** Paimon's Parquet format, native for the files of tables with a Variant column. */
public final class NativeFormat extends ParquetFileFormat {
  private final Options options;
  private final int readBatchSize;

  public NativeFormat(FormatContext context) {
    super(context);
    options = context.options();
    readBatchSize = context.readBatchSize();
  }

  @Override
  public FormatReaderFactory createReaderFactory(
      RowType fileType, RowType readType, List<Predicate> filters) {
    if (!wanted(fileType)
        || !canDo(() -> obstacle(readType, options).or(() -> readObstacle(readType)))) {
      return super.createReaderFactory(fileType, readType, filters);
    }
    Filter filter = filters == null ? null : Predicates.implied(filters, readType).orElse(null);
    return context ->
        new GuardedReader(
            () -> NativeFormatReader.open(context, readType, filter, readBatchSize),
            () -> super.createReaderFactory(fileType, readType, filters).createReader(context),
            options);
  }

  @Override
  public FormatWriterFactory createWriterFactory(RowType type) {
    Optional<WriteSession> session = WriteSession.of(options);
    boolean wanted = session.isPresent() || wanted(type);
    // A session's rows came from Arrow, so their nanosecond timestamps are known to fit in 64 bits.
    if (!wanted
        || !canDo(
            () -> session.isPresent() ? storageObstacle(type, options) : obstacle(type, options))) {
      return super.createWriterFactory(type);
    }
    WriteSpecs specs =
        new WriteSpecs(
            options, type, session.map(WriteSession::chosen).orElseGet(WriteOptions::defaults));
    return (out, compression) -> {
      if (!canDo(() -> specs.obstacle(compression))) {
        return super.createWriterFactory(type).create(out, compression);
      }
      WriteSpec spec = specs.forFile(compression);
      return new NativeFormatWriter(
          type, spec, out, (name, file) -> session.ifPresent(it -> it.files().put(name, file)));
    };
  }

  @Override
  public Optional<SimpleStatsExtractor> createStatsExtractor(
      RowType type, SimpleColStatsCollector.Factory[] collectors) {
    return super.createStatsExtractor(type, collectors)
        .map(stock -> new FileStatistics(stock, type, collectors));
  }

  private boolean wanted(RowType type) {
    return PaimonColumns.hasVariant(type) && Settings.enabled(options.toMap());
  }

  private boolean canDo(Supplier<Optional<String>> obstacle) {
    Optional<String> reason = Library.failure().or(obstacle);
    reason.ifPresent(why -> Notices.fallBack(why, options.toMap()));
    return reason.isEmpty();
  }

  /** Whether native code writes a table's data files. Where it doesn't, the format says why. */
  public static boolean writes(RowType type, CoreOptions table) {
    Options options = table.toConfiguration();
    return table.fileFormatString().equals(ParquetFileFormatFactory.IDENTIFIER)
        && Library.failure()
            .or(() -> obstacle(type, options))
            .or(
                () ->
                    new WriteSpecs(options, type, WriteOptions.defaults())
                        .obstacle(table.fileCompression()))
            .isEmpty();
  }

  private static Optional<String> obstacle(RowType type, Options options) {
    return storageObstacle(type, options)
        .or(() -> column(type, PaimonColumns::isInt96, "has a timestamp finer than microseconds"))
        .or(() -> Column.tooDeep(PaimonColumns.of(type)));
  }

  /**
   * Returns the reason why only stock can handle these columns in a table with these options, or
   * empty if there is none.
   */
  public static Optional<String> storageObstacle(RowType type, Options options) {
    if (options.keySet().stream()
        .anyMatch(
            key -> key.startsWith("parquet.crypto.") || key.startsWith("parquet.encryption."))) {
      return Optional.of("the Paimon table's Parquet files are encrypted");
    }
    return MapSharedShreddingUtils.detectShreddingColumns(type, new CoreOptions(options)).stream()
        .findFirst()
        .map(name -> "the Paimon column " + name + " is a MAP with shared shredding")
        .or(() -> column(type, PaimonColumns::hasOwnStorage, "has a BLOB or a VECTOR"));
  }

  private Optional<String> readObstacle(RowType type) {
    if (!options.getOptional(CatalogOptions.CASE_SENSITIVE).orElse(true)) {
      return Optional.of("the Paimon table matches column names without case");
    }
    return type.getFields().stream()
        .filter(MapSelectedKeysMetadataUtils::isMapSelectedKeysField)
        .findFirst()
        .map(field -> "some keys of the Paimon column " + field.name() + " are read as a ROW")
        .or(
            () ->
                column(
                    type,
                    VariantMetadataUtils::isVariantRowType,
                    "is read with Paimon's own casts"));
  }

  private static Optional<String> column(
      RowType type, java.util.function.Predicate<DataType> test, String what) {
    return type.getFields().stream()
        .filter(field -> PaimonColumns.contains(field.type(), test))
        .findFirst()
        .map(field -> "the Paimon column " + field.name() + " " + what);
  }
}
