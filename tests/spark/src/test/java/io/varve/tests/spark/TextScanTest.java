package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.SPARK;
import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stockRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Plain Parquet that has no Variant is read natively only for the texts of {@code parse_json}. */
class TextScanTest {
  private static final String TEXTS =
      "SELECT id, id % 3 AS part, INTERVAL '1' DAY AS span, CASE id % 50 WHEN 0 THEN NULL"
          + " WHEN 1 THEN CAST(X'22FF22' AS STRING) ELSE concat('{\"n\":', id, '}') END AS json"
          + " FROM range(0, 20000, 1, 1)";

  @BeforeAll
  static void makeTexts() {
    String folder = Sql.WAREHOUSE.resolve("scanned_texts").toString();
    sql(TEXTS).write().partitionBy("part").parquet(folder);
    SPARK.read().parquet(folder).createOrReplaceTempView("scanned_texts");
  }

  @Test
  void textsThatAreParsedAreReadNatively() {
    assertNativeAndStock("SELECT id, part, parse_json(json) FROM scanned_texts");
    assertNativeAndStock(
        "SELECT hex(json), try_variant_get(try_parse_json(json), '$.n', 'int') FROM scanned_texts"
            + " WHERE id BETWEEN 9000 AND 9200 AND part <> 1");
  }

  @Test
  void otherScansOfTheSameFilesAreUntouched() {
    for (String query :
        List.of(
            "SELECT max(json) FROM scanned_texts",
            "SELECT span, parse_json(json) FROM scanned_texts WHERE id < 9")) {
      assertThat(Sql.plan(sql(query))).doesNotContain("Varve(", "Varve left");
      assertThat(rows(query)).isEqualTo(stockRows(query));
    }
  }

  @Test
  @AllowsFallback
  void aCodecThatVarveLacksIsLeftToSpark() throws IOException {
    Path folder = Sql.WAREHOUSE.resolve("lzo_texts");
    sql(TEXTS).select("json").write().parquet(folder.toString());
    Path relabelled = Sql.WAREHOUSE.resolve("lzo_texts.parquet");
    try (Stream<Path> files = Files.list(folder)) {
      Path file =
          files.filter(path -> path.toString().endsWith(".parquet")).findAny().orElseThrow();
      Files.write(relabelled, labelledLzo(Files.readAllBytes(file)));
    }
    String query = "SELECT parse_json(json) FROM parquet.`" + relabelled + "`";

    // Spark has no LZO here either, and its attempt shows that the file reached it.
    assertThat(Sql.plan(sql(query))).contains("Varve(");
    assertThatThrownBy(() -> rows(query)).hasStackTraceContaining("LzoCodec");
  }

  private static byte[] labelledLzo(byte[] file) throws IOException {
    int length = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(file.length - 8);
    int start = file.length - 8 - length;
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(file, start, length));
    footer.getRow_groups().get(0).getColumns().get(0).getMeta_data().setCodec(CompressionCodec.LZO);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(file, 0, start);
    Util.writeFileMetaData(footer, out);
    out.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(out.size() - start).array());
    out.write(file, file.length - 4, 4);
    return out.toByteArray();
  }
}
