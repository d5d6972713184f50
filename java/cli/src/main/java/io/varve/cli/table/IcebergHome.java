package io.varve.cli.table;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopTables;

/** Where an Iceberg table is kept. */
interface IcebergHome extends Home {
  static IcebergHome of(TableFolder folder) {
    folder.refuseIfItHas("schema", "paimon:");
    return new InFolder(folder, new HadoopTables(HadoopSettings.local()));
  }

  static IcebergHome of(Targets.CatalogFile file, String name) {
    return new InCatalog(
        CatalogUtil.buildIcebergCatalog(
            file.name(), file.properties(), HadoopSettings.of(file.properties())),
        TableIdentifier.parse(name));
  }

  Optional<Table> load();

  /** Starts to create a table, which appears only when the transaction commits. */
  Transaction stage(Schema schema, PartitionSpec spec, Map<String, String> properties);

  record InFolder(TableFolder folder, HadoopTables tables) implements IcebergHome, OwnFolder {
    @Override
    public Optional<Table> load() {
      try {
        return Optional.of(tables.load(folder.location()));
      } catch (NoSuchTableException e) {
        folder.refuseIfCatalogKeepsIt();
        return Optional.empty();
      }
    }

    @Override
    public Transaction stage(Schema schema, PartitionSpec spec, Map<String, String> properties) {
      return tables.newCreateTableTransaction(folder.location(), schema, spec, properties);
    }
  }

  record InCatalog(Catalog catalog, TableIdentifier name) implements IcebergHome {
    @Override
    public Optional<Table> load() {
      try {
        return Optional.of(catalog.loadTable(name));
      } catch (NoSuchTableException | NoSuchNamespaceException e) {
        return Optional.empty();
      }
    }

    @Override
    public Transaction stage(Schema schema, PartitionSpec spec, Map<String, String> properties) {
      if (catalog instanceof SupportsNamespaces namespaces
          && !namespaces.namespaceExists(name.namespace())) {
        try {
          namespaces.createNamespace(name.namespace());
        } catch (AlreadyExistsException raced) {
          // Another load made it first.
        }
      }
      return catalog.newCreateTableTransaction(name, schema, spec, properties);
    }

    @Override
    public void close() throws IOException {
      if (catalog instanceof Closeable closeable) {
        closeable.close();
      }
    }
  }
}
