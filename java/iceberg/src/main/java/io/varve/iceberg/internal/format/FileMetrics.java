package io.varve.iceberg.internal.format;

import io.varve.ColumnStats;
import io.varve.WrittenFile;
import io.varve.iceberg.internal.types.Schemas;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;

/** What a manifest says about a file, by the rules of Iceberg's own Parquet writer. */
public final class FileMetrics {
  private final Map<Integer, Long> sizes = new HashMap<>();
  private final Map<Integer, Long> values = new HashMap<>();
  private final Map<Integer, Long> nulls = new HashMap<>();
  private final Map<Integer, Long> nans = new HashMap<>();
  private final Map<Integer, ByteBuffer> lower = new HashMap<>();
  private final Map<Integer, ByteBuffer> upper = new HashMap<>();
  private final Map<Integer, Type> boundTypes = new HashMap<>();

  private FileMetrics() {}

  public static Metrics of(WrittenFile file, Schema schema, MetricsConfig config) {
    FileMetrics metrics = new FileMetrics();
    List<ColumnStats> all = file.columns();
    for (int start = 0, end = 1; start < all.size(); start = end++) {
      while (end < all.size() && all.get(end).path().isPresent()) {
        end++;
      }
      metrics.add(schema, config, all.get(start), all.subList(start + 1, end));
    }
    return new Metrics(
        file.rows(),
        metrics.sizes,
        metrics.values,
        metrics.nulls,
        metrics.nans,
        metrics.lower,
        metrics.upper,
        metrics.boundTypes);
  }

  private void add(
      Schema schema, MetricsConfig config, ColumnStats stats, List<ColumnStats> paths) {
    int id = stats.fieldId().orElseThrow();
    Type type = schema.findType(id);
    MetricsModes.MetricsMode mode = MetricsUtil.metricsMode(schema, config, id);
    if (mode instanceof MetricsModes.None) {
      return;
    }
    if (!type.isVariantType()) {
      sizes.put(id, stats.bytes());
    }
    if (!Schemas.isOnePerRow(schema, id)) {
      return;
    }
    values.put(id, stats.valueCount());
    nulls.put(id, stats.nullCount());
    if (type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE) {
      nans.put(id, stats.nanCount());
    }
    if (mode instanceof MetricsModes.Counts) {
      return;
    }
    int length = mode instanceof MetricsModes.Truncate cut ? cut.length() : Integer.MAX_VALUE;
    if (type.isVariantType()) {
      VariantBounds.of(paths, length)
          .ifPresent(bounds -> putBounds(id, type, bounds.lower(), bounds.upper()));
    } else {
      ValueBounds.of(stats, type, length)
          .ifPresent(bounds -> putBounds(id, type, bounds.lower(), bounds.upper()));
    }
  }

  private void putBounds(int id, Type type, Object least, Object greatest) {
    boundTypes.put(id, type);
    lower.put(id, Conversions.toByteBuffer(type, least));
    if (greatest != null) {
      upper.put(id, Conversions.toByteBuffer(type, greatest));
    }
  }
}
