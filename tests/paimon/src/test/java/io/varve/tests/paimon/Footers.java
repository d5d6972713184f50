package io.varve.tests.paimon;

import java.io.IOException;
import java.util.Locale;
import org.apache.paimon.format.parquet.ParquetUtil;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.options.Options;
import org.apache.paimon.shade.org.apache.parquet.hadoop.ParquetFileReader;

/** Reads footers with stock. */
final class Footers {
  private Footers() {}

  /** Who wrote a file: {@code varve}, {@code stock}, or what its footer says. */
  static String writer(FileIO io, Path file) throws IOException {
    try (ParquetFileReader reader =
        ParquetUtil.getParquetReader(io, file, io.getFileSize(file), new Options())) {
      String name = reader.getFileMetaData().getCreatedBy().toLowerCase(Locale.ROOT);
      return name.contains("varve") ? "varve" : name.startsWith("parquet-mr") ? "stock" : name;
    }
  }
}
