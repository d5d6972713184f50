package io.varve.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.Filter;
import io.varve.ReadProfile;
import io.varve.ReadRequest;
import io.varve.Shredding;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.VariantReader;
import io.varve.WriteOptions;
import io.varve.iceberg.IcebergReader;
import io.varve.iceberg.IcebergWriter;
import io.varve.iceberg.VarveIceberg;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergExampleTest {
  @Test
  void writesRecordsAndReadsOnePath(@TempDir Path folder) throws IOException {
    VarveIceberg.install();
    assertThat(VarveIceberg.isActive()).isTrue();

    Schema schema =
        new Schema(
            NestedField.required(1, "id", Types.LongType.get()),
            NestedField.optional(2, "payload", Types.VariantType.get()));
    Table table =
        new HadoopTables()
            .buildTable(folder.toString(), schema)
            .withProperties(VarveIceberg.tableProperties("payload", Shredding.auto()))
            .create();

    // Iceberg's own row API, unchanged. Varve writes the file.
    VariantMetadata keys = Variants.metadata("amount");
    ShreddedObject purchase = Variants.object(keys);
    purchase.put("amount", Variants.of(250));
    DataWriter<Record> rows =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                table.spec(),
                null);
    try (rows) {
      rows.write(
          GenericRecord.create(schema).copy("id", 1L, "payload", Variant.of(keys, purchase)));
    }
    table.newAppend().appendFile(rows.toDataFile()).commit();

    try (BufferAllocator allocator = new RootAllocator()) {
      // An Arrow batch of JSON text.
      WriteOptions options = WriteOptions.builder().json("payload").build();
      try (BigIntVector id = new BigIntVector("id", allocator);
          VarCharVector json = new VarCharVector("payload", allocator);
          IcebergWriter writer = IcebergWriter.open(table, options)) {
        id.setSafe(0, 2);
        json.setSafe(0, "{\"amount\": 40}".getBytes(UTF_8));
        VectorSchemaRoot batch = VectorSchemaRoot.of(id, json);
        batch.setRowCount(1);
        writer.write(batch);

        AppendFiles append = table.newAppend();
        writer.finish().forEach(append::appendFile);
        append.commit();
      }

      // One path, as a typed column. The second file is skipped by its bounds.
      Term amount = Term.path("payload", "$.amount", ValueType.BIGINT);
      ReadRequest request =
          ReadRequest.builder().select(amount).where(Filter.atLeast(amount, 100)).build();
      try (VariantReader reader = IcebergReader.open(table, request, allocator)) {
        assertThat(reader.loadNextBatch()).isTrue();
        assertThat(reader.getVectorSchemaRoot().getVector(0).getObject(0)).isEqualTo(250L);
        assertThat(reader.profile().get(ReadProfile.Counter.FILES_SKIPPED)).isEqualTo(1);
      }
    }
  }
}
