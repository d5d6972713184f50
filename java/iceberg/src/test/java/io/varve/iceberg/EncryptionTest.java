package io.varve.iceberg;

import static io.varve.iceberg.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.ReadRequest;
import io.varve.VariantReader;
import io.varve.WriteOptions;
import io.varve.iceberg.internal.format.ArrowRecords;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.encryption.EncryptionTestHelpers;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Test;

class EncryptionTest {
  private final Table table = encrypted(Tables.create(EVENTS, Tables.SHREDDED));

  @Test
  void stockWritesAndReadsTheRowsAndVarveAnswersRequests() throws IOException {
    VarveIceberg.install();
    long before = Engine.nativeFiles();

    DataFile file = Tables.append(table, Tables.events(0, 10)).get(0);

    assertThat(file.keyMetadata()).isNotNull();
    List<String> expected = Values.sorted(Tables.events(0, 10));
    assertThat(Values.sorted(Tables.read(IcebergGenerics.read(table)))).isEqualTo(expected);
    try (BufferAllocator allocator = new RootAllocator()) {
      VariantReader reader = IcebergReader.open(table, ReadRequest.builder().build(), allocator);
      assertThat(Values.sorted(ArrowRecords.read(reader, EVENTS))).isEqualTo(expected);
    }
    assertThat(Engine.nativeFiles()).isEqualTo(before);
  }

  @Test
  void theArrowWriterWritesNoPlaintext() {
    assertThatThrownBy(() -> IcebergWriter.open(table, WriteOptions.defaults()))
        .hasMessageContaining("encrypted");
  }

  private static Table encrypted(Table plain) {
    EncryptionManager manager = EncryptionTestHelpers.createEncryptionManager();
    return new BaseTable(((HasTableOperations) plain).operations(), plain.name()) {
      @Override
      public EncryptionManager encryption() {
        return manager;
      }

      @Override
      public FileIO io() {
        return EncryptingFileIO.combine(plain.io(), manager);
      }
    };
  }
}
