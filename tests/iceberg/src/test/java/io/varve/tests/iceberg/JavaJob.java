package io.varve.tests.iceberg;

import io.varve.iceberg.VarveIceberg;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.metrics.CommitReport;
import org.apache.iceberg.metrics.MetricsReport;
import org.apache.iceberg.metrics.MetricsReporter;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.Variants;

/** A user's job that knows nothing of Varve. It appends one row to a table. */
public final class JavaJob {
  private JavaJob() {}

  /** Takes a file with a serialized table, or a warehouse and the catalog's keys and values. */
  public static void main(String[] arguments) throws IOException {
    Table table;
    if (arguments[0].endsWith(".ser")) {
      table = SerializationUtil.deserializeFromBytes(Files.readAllBytes(Path.of(arguments[0])));
    } else {
      Map<String, String> properties =
          new HashMap<>(Map.of("type", "hadoop", "warehouse", arguments[0]));
      for (int i = 1; i < arguments.length; i += 2) {
        properties.put(arguments[i], arguments[i + 1]);
      }
      table =
          CatalogUtil.buildIcebergCatalog("test", properties, new Configuration())
              .loadTable(TableIdentifier.of("db", "t"));
    }
    VariantMetadata keys = Variants.metadata("n");
    ShreddedObject object = Variants.object(keys);
    object.put("n", Variants.of(7));
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                table.spec(),
                null);
    try (writer) {
      writer.write(
          GenericRecord.create(table.schema()).copy("id", 7L, "payload", Variant.of(keys, object)));
    }
    // A worker's copy of a table can't commit.
    Table committer =
        table instanceof SerializableTable ? new HadoopTables().load(table.location()) : table;
    committer.newAppend().appendFile(writer.toDataFile()).commit();
  }

  /** The same job, with the one call added. */
  public static final class Installing {
    private Installing() {}

    public static void main(String[] arguments) throws IOException {
      VarveIceberg.install();
      JavaJob.main(arguments);
    }
  }

  /** The user's own reporter. */
  public static final class Reporter implements MetricsReporter {
    @Override
    public void report(MetricsReport report) {
      System.out.println(report instanceof CommitReport ? "commit reported" : "scan reported");
    }
  }
}
