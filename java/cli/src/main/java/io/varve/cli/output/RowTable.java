package io.varve.cli.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.varve.VariantReader;
import io.varve.cli.console.Console;
import io.varve.cli.console.Text;
import io.varve.cli.console.TextTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType.ArrowTypeID;
import org.apache.arrow.vector.types.pojo.Field;

/** Prints rows as a table for a terminal. */
public final class RowTable {
  private static final Set<ArrowTypeID> FIGURES =
      Set.of(ArrowTypeID.Int, ArrowTypeID.FloatingPoint, ArrowTypeID.Decimal);
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  private RowTable() {}

  /** Prints at most {@code maxRows}, and returns the number that the reader had. */
  public static long print(VariantReader reader, List<String> keys, long maxRows, Console console)
      throws IOException {
    VectorSchemaRoot batch = reader.getVectorSchemaRoot();
    List<Field> fields = batch.getSchema().getFields();
    TextTable table =
        new TextTable(
            IntStream.range(0, keys.size())
                .mapToObj(
                    i ->
                        new TextTable.Heading(
                            keys.get(i), FIGURES.contains(fields.get(i).getType().getTypeID())))
                .toList());
    long rows = 0;
    while (reader.loadNextBatch()) {
      if (rows < maxRows) {
        add(batch, (int) Math.min(batch.getRowCount(), maxRows - rows), table, console.outWidth());
      }
      rows += batch.getRowCount();
    }
    table.print(console);
    return rows;
  }

  private static void add(VectorSchemaRoot batch, int rows, TextTable table, int width)
      throws IOException {
    try (JsonColumns json = new JsonColumns()) {
      List<JsonColumns.Printer> columns = batch.getFieldVectors().stream().map(json::of).toList();
      for (int row = 0; row < rows; row++) {
        List<String> cells = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
          String text = JsonColumns.text(columns.get(i), row);
          // A Variant keeps its quotes, which tell "7" from 7.
          boolean scalar = batch.getVector(i).getField().getChildren().isEmpty();
          String cell = batch.getVector(i).isNull(row) ? "NULL" : scalar ? unquote(text) : text;
          cells.add(Text.clip(Text.printable(cell), width));
        }
        table.add(cells);
      }
    }
  }

  private static String unquote(String json) throws IOException {
    if (!json.startsWith("\"")) {
      return json;
    }
    try (JsonParser parser = JSON.createParser(json)) {
      return parser.nextTextValue().replace("\n", "\\n").replace("\t", "\\t");
    }
  }
}
