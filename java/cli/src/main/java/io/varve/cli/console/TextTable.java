package io.varve.cli.console;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows in aligned columns. On a terminal the widest columns are cut until the table fits. */
public final class TextTable {
  /** A column's heading. A column of {@code figures} is aligned to the right. */
  public record Heading(String text, boolean figures) {}

  private static final String GAP = "  ";
  private static final int NARROWEST_CUT = 8;

  private final List<Heading> headings;
  private final List<List<String>> rows = new ArrayList<>();

  public TextTable(List<Heading> headings) {
    this.headings = headings;
    add(headings.stream().map(Heading::text).toList());
  }

  public void add(List<String> cells) {
    rows.add(cells.stream().map(Text::printable).toList());
  }

  public void print(Console console) throws IOException {
    int[] widths = widths(console.outWidth());
    console.print(line(rows.get(0), widths));
    console.print(line(Arrays.stream(widths).mapToObj("─"::repeat).toList(), widths));
    for (List<String> row : rows.subList(1, rows.size())) {
      console.print(line(row, widths));
    }
  }

  private int[] widths(int terminal) {
    int[] widths = new int[headings.size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], Text.width(row.get(column))));
    }
    if (terminal == 0) {
      return widths;
    }
    int room = terminal - GAP.length() * (widths.length - 1);
    for (int cap = room; cap >= NARROWEST_CUT; cap--) {
      int[] capped = capped(widths, cap);
      if (Arrays.stream(capped).sum() <= room) {
        return capped;
      }
    }
    return capped(widths, NARROWEST_CUT);
  }

  /**
   * Limits the widths of the text columns. Columns of figures keep their width, since a truncated
   * number would read as another number.
   */
  private int[] capped(int[] widths, int cap) {
    int[] capped = new int[widths.length];
    Arrays.setAll(capped, i -> headings.get(i).figures() ? widths[i] : Math.min(widths[i], cap));
    return capped;
  }

  private String line(List<String> cells, int[] widths) {
    List<String> padded = new ArrayList<>();
    for (int column = 0; column < widths.length; column++) {
      String cell = Text.clip(cells.get(column), widths[column]);
      String padding = " ".repeat(widths[column] - Text.width(cell));
      padded.add(headings.get(column).figures() ? padding + cell : cell + padding);
    }
    return String.join(GAP, padded).stripTrailing();
  }
}
