package io.varve.paimon.internal.format;

import io.varve.ColumnStats;
import io.varve.WrittenFile;
import io.varve.paimon.internal.types.PaimonColumns;
import io.varve.paimon.internal.types.PaimonValues;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.format.SimpleStatsExtractor;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.statistics.SimpleColStatsCollector;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.Pair;

/** Gives Paimon the statistics that the native writer collected, as stock would derive them. */
record FileStatistics(
    SimpleStatsExtractor stock, RowType type, SimpleColStatsCollector.Factory[] collectors)
    implements SimpleStatsExtractor {

  @Override
  public SimpleColStats[] extract(FileIO io, Path path, long length, Object writerMetadata)
      throws IOException {
    if (!(writerMetadata instanceof WrittenFile file)) {
      return stock.extract(io, path, length, writerMetadata);
    }
    Map<Integer, ColumnStats> byId = new HashMap<>();
    for (ColumnStats column : file.columns()) {
      if (column.path().isEmpty() && type.containsField(column.column())) {
        column.fieldId().ifPresent(id -> byId.put(id, column));
      }
    }
    SimpleColStats[] stats = new SimpleColStats[type.getFieldCount()];
    for (int i = 0; i < stats.length; i++) {
      DataField field = type.getFields().get(i);
      ColumnStats column = byId.get(field.id());
      stats[i] =
          column == null || field.type().is(DataTypeRoot.VARIANT)
              ? SimpleColStats.NONE
              : collectors[i].create().convert(of(column, field.type()));
    }
    return stats;
  }

  @Override
  public SimpleColStats[] extract(FileIO io, Path path, long length) throws IOException {
    return stock.extract(io, path, length);
  }

  @Override
  public Pair<SimpleColStats[], FileInfo> extractWithFileInfo(FileIO io, Path path, long length)
      throws IOException {
    return stock.extractWithFileInfo(io, path, length);
  }

  private static SimpleColStats of(ColumnStats column, DataType type) {
    if (PaimonColumns.isInt96(type)) {
      return new SimpleColStats(null, null, column.nullCount());
    }
    Object min = column.lowerBound().flatMap(it -> PaimonValues.fromLiteral(type, it)).orElse(null);
    Object max = column.upperBound().flatMap(it -> PaimonValues.fromLiteral(type, it)).orElse(null);
    if (column.nanCount() > 0) {
      // Paimon orders NaN above every number, and Spark answers MAX from these statistics.
      max = type.is(DataTypeRoot.FLOAT) ? (Object) Float.NaN : (Object) Double.NaN;
      min = min == null ? max : min;
    }
    return new SimpleColStats(min, max, column.nullCount());
  }
}
