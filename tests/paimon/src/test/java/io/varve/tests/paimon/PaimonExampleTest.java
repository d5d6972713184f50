package io.varve.tests.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.Shredding;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.VariantReader;
import io.varve.WriteOptions;
import io.varve.paimon.PaimonReader;
import io.varve.paimon.PaimonWriter;
import io.varve.paimon.VarvePaimon;
import java.nio.file.Path;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PaimonExampleTest {
  @Test
  void writeJsonAndReadOnePath(@TempDir Path warehouse) throws Exception {
    try (Catalog catalog =
            CatalogFactory.createCatalog(
                CatalogContext.create(Options.fromMap(Map.of("warehouse", warehouse.toString()))));
        BufferAllocator allocator = new RootAllocator()) {
      // Creating a catalog has switched Varve on.
      assertThat(VarvePaimon.isActive()).isTrue();

      Identifier name = Identifier.create("shop", "orders");
      Schema schema =
          Schema.newBuilder()
              .column("payload", DataTypes.VARIANT())
              .options(VarvePaimon.tableProperties("payload", Shredding.auto()))
              .build();
      catalog.createDatabase("shop", false);
      catalog.createTable(name, schema, false);
      Table table = catalog.getTable(name);

      // Paimon's own row API, unchanged, writes through Varve.
      BatchWriteBuilder builder = table.newBatchWriteBuilder();
      try (BatchTableWrite write = builder.newWrite();
          BatchTableCommit commit = builder.newCommit()) {
        write.write(GenericRow.of(GenericVariant.fromJson("{\"region\":\"east\",\"amount\":70}")));
        commit.commit(write.prepareCommit());
      }

      // An Arrow batch of JSON text is parsed natively too.
      VarCharVector json = new VarCharVector("payload", allocator);
      try (VectorSchemaRoot batch = VectorSchemaRoot.of(json);
          PaimonWriter writer =
              PaimonWriter.open(table, WriteOptions.builder().json("payload").build());
          BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
        json.setSafe(0, "{\"region\":\"west\",\"amount\":250}".getBytes(UTF_8));
        batch.setRowCount(1);
        writer.write(batch);
        commit.commit(writer.finish());
      }

      // Only the two paths are read.
      ReadRequest request =
          ReadRequest.builder()
              .select(Term.path("payload", "$.region", ValueType.STRING).as("region"))
              .where(Filter.atLeast(Term.path("payload", "$.amount", ValueType.BIGINT), 100))
              .build();
      try (VariantReader reader = PaimonReader.open(table, request, allocator)) {
        assertThat(reader.loadNextBatch()).isTrue();
        assertThat(reader.getVectorSchemaRoot().contentToTSVString()).isEqualTo("region\nwest\n");
        assertThat(reader.loadNextBatch()).isFalse();
      }
    }
  }
}
