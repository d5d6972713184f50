package io.varve.tests.stock;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.unsafe.types.VariantVal;
import scala.jdk.javaapi.CollectionConverters;

/** Stock Spark on two threads, started at its first query. */
final class SparkEngine implements Engine {
  private final StockJvm.Spark version;
  private final Path warehouse;
  private SparkSession session;

  SparkEngine(StockJvm.Spark version, Path warehouse) {
    this.version = version;
    this.warehouse = warehouse;
  }

  private SparkSession session() {
    if (session != null) {
      return session;
    }
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.log.level", "ERROR")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.parquet.compression.codec", "zstd")
            .config("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
            .config("spark.sql.catalog.ice.type", "hadoop")
            .config("spark.sql.catalog.ice.cache-enabled", false)
            .config("spark.sql.catalog.ice.warehouse", warehouse.resolve("ice").toString());
    if (version == StockJvm.Spark.V4_0) {
      builder
          .config(
              "spark.sql.extensions",
              "org.apache.paimon.spark.extensions.PaimonSparkSessionExtensions")
          .config("spark.sql.catalog.pm", "org.apache.paimon.spark.SparkCatalog")
          .config("spark.sql.catalog.pm.cache-enabled", false)
          .config("spark.sql.catalog.pm.warehouse", warehouse.resolve("pm").toString());
    }
    session = builder.getOrCreate();
    return session;
  }

  List<List<String>> query(String sql) {
    return session().sql(sql).collectAsList().stream().map(SparkEngine::cells).toList();
  }

  private static List<String> cells(Row row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> Objects.toString(row.get(i), null))
        .toList();
  }

  @Override
  public void read(String source, BiConsumer<Long, Variant> rows) {
    for (Row row : session().sql("SELECT id, payload FROM " + source).collectAsList()) {
      VariantVal value = row.getAs(1);
      rows.accept(
          row.getLong(0),
          value == null ? null : new Variant(value.getValue(), value.getMetadata()));
    }
  }

  @Override
  public void read(RowQuery query, Consumer<List<?>> rows) {
    session().sql(query.sql()).collectAsList().forEach(row -> rows.accept((List<?>) plain(row)));
  }

  private static Object plain(Object cell) {
    if (cell instanceof Row row) {
      return IntStream.range(0, row.size()).mapToObj(i -> plain(row.get(i))).toList();
    } else if (cell instanceof scala.collection.Seq<?> items) {
      return CollectionConverters.asJava(items).stream().map(SparkEngine::plain).toList();
    } else if (cell instanceof scala.collection.Map<?, ?> map) {
      return CollectionConverters.asJava(map);
    } else if (cell instanceof VariantVal value) {
      return new Variant(value.getValue(), value.getMetadata());
    }
    return cell;
  }
}
