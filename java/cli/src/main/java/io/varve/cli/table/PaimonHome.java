package io.varve.cli.table;

import io.varve.cli.console.CommandException;
import io.varve.paimon.internal.types.Failures;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.schema.SchemaValidation;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;

/** Where a Paimon table is kept. */
interface PaimonHome extends Home {
  static PaimonHome of(TableFolder folder) {
    folder.refuseIfItHas("metadata", "iceberg:");
    return new InFolder(folder, new Path(folder.location()));
  }

  static PaimonHome of(Targets.CatalogFile file, String name) {
    return new InCatalog(
        CatalogFactory.createCatalog(
            CatalogContext.create(
                Options.fromMap(file.properties()), HadoopSettings.of(file.properties()))),
        Identifier.fromString(name));
  }

  Optional<FileStoreTable> load() throws IOException;

  /** Returns a table object through which a new table's first files can be written. */
  FileStoreTable stage(Schema schema) throws IOException;

  /** Creates the staged table unless a table exists by now, and returns the table that exists. */
  FileStoreTable establish(Schema schema) throws IOException;

  /** Alters a branch. A null name means the branch that {@link #load} gives. */
  void alter(String branch, List<SchemaChange> changes) throws IOException;

  /**
   * A table in its own folder. Its schema file is written only with the first commit, so a failed
   * load leaves nothing behind.
   */
  record InFolder(TableFolder folder, Path path) implements PaimonHome, OwnFolder {
    @Override
    public Optional<FileStoreTable> load() {
      return schemas().latest().map(this::table);
    }

    @Override
    public FileStoreTable stage(Schema schema) {
      TableSchema first = TableSchema.create(0, schema);
      SchemaValidation.validateTableSchema(first);
      return table(first);
    }

    @Override
    public FileStoreTable establish(Schema schema) throws IOException {
      if (schemas().latest().isEmpty()) {
        try {
          schemas().createTable(schema);
        } catch (Exception e) {
          throw new IOException("Can't create " + path, e);
        }
      }
      return load().orElseThrow();
    }

    @Override
    public void alter(String branch, List<SchemaChange> changes) throws IOException {
      SchemaManager schemas = branch == null ? schemas() : schemas().copyWithBranch(branch);
      Failures.unwrapping(() -> schemas.commitChanges(changes));
    }

    private SchemaManager schemas() {
      return new FileSystemSchemaManager(LocalFileIO.create(), path);
    }

    private FileStoreTable table(TableSchema schema) {
      return FileStoreTableFactory.create(LocalFileIO.create(), path, schema);
    }
  }

  /**
   * A table in a catalog. A catalog can't stage a table, so it is created at once. A failed load
   * leaves it there empty, since another load may be using it.
   */
  record InCatalog(Catalog catalog, Identifier name) implements PaimonHome {
    @Override
    public Optional<FileStoreTable> load() {
      try {
        if (catalog.getTable(name) instanceof FileStoreTable table) {
          return Optional.of(table);
        }
        throw CommandException.failure(name.getFullName() + " is not a table of data files", null);
      } catch (Catalog.TableNotExistException e) {
        return Optional.empty();
      }
    }

    @Override
    public FileStoreTable stage(Schema schema) throws IOException {
      try {
        catalog.createDatabase(name.getDatabaseName(), true);
        catalog.createTable(name, schema, true);
      } catch (Catalog.DatabaseAlreadyExistException
          | Catalog.DatabaseNotExistException
          | Catalog.TableAlreadyExistException e) {
        throw new IOException("Can't create " + name.getFullName(), e);
      }
      return establish(schema);
    }

    @Override
    public FileStoreTable establish(Schema schema) {
      return load().orElseThrow();
    }

    @Override
    public void exclusively(TableFolder.Commit commit) throws IOException {
      Path location = load().orElseThrow().location();
      String scheme = location.toUri().getScheme();
      if (scheme == null || scheme.equals("file")) {
        new TableFolder(java.nio.file.Path.of(location.toUri().getPath())).exclusively(commit);
      } else {
        commit.run();
      }
    }

    @Override
    public void alter(String branch, List<SchemaChange> changes) throws IOException {
      Identifier altered =
          branch == null
              ? name
              : new Identifier(name.getDatabaseName(), name.getTableName(), branch);
      Failures.unwrapping(
          () -> {
            catalog.alterTable(altered, changes, false);
            return null;
          });
    }

    @Override
    public void close() throws IOException {
      try {
        catalog.close();
      } catch (Exception e) {
        throw new IOException("Can't close the catalog", e);
      }
    }
  }
}
