package io.varve.iceberg;

import io.varve.ReadRequest;
import io.varve.iceberg.internal.format.ArrowRecords;
import java.io.IOException;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.iceberg.ParameterizedTestExtension;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.TestTables;
import org.apache.iceberg.data.DeleteReadTests;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.util.StructLikeSet;
import org.junit.jupiter.api.extension.ExtendWith;

/** Iceberg's own tests of deletes, in Parquet, Avro and ORC, on the table reader. */
@ExtendWith(ParameterizedTestExtension.class)
class IcebergDeleteSuiteTest extends DeleteReadTests {
  @Override
  protected Table createTable(String name, Schema schema, PartitionSpec spec) {
    return TestTables.create(
        temp.resolve(name).toFile(),
        name,
        schema,
        spec,
        formatVersion,
        Map.of(TableProperties.DEFAULT_FILE_FORMAT, format.name()));
  }

  @Override
  protected void dropTable(String name) {
    TestTables.clearTables();
  }

  @Override
  protected StructLikeSet rowSet(String name, Table source, String... columns) throws IOException {
    TableScan scan = source.newScan().select(columns);
    StructLikeSet rows = StructLikeSet.create(scan.schema().asStruct());
    InternalRecordWrapper internal = new InternalRecordWrapper(scan.schema().asStruct());
    try (BufferAllocator allocator = new RootAllocator()) {
      ArrowRecords.read(
              IcebergReader.open(scan, ReadRequest.builder().build(), allocator), scan.schema())
          .forEach(record -> rows.add(internal.copyFor(record)));
    }
    return rows;
  }
}
