package io.varve.tests.stock;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;

/** Compares rows that come in any order with the text that each id should have. */
public final class Differences {
  private static final int REPORTED = 5;
  private static final int CONTEXT = 60;

  private final List<String> expected;
  private final BitSet seen = new BitSet();
  private final List<String> found = new ArrayList<>();

  /** The text is null for an id that must not come. */
  public Differences(List<String> expected) {
    this.expected = expected;
  }

  public void see(long id, String actual) {
    if (id < 0 || id >= expected.size() || expected.get((int) id) == null || seen.get((int) id)) {
      report("row " + id + " is one too many");
      return;
    }
    seen.set((int) id);
    String wanted = expected.get((int) id);
    if (!wanted.equals(actual)) {
      int at = Arrays.mismatch(wanted.toCharArray(), actual.toCharArray());
      report("row " + id + " has " + around(actual, at) + " for " + around(wanted, at));
    }
  }

  /** Takes a row whose first cell is its id, where the texts are {@link ExpectedRows}. */
  public void see(List<?> row) {
    see((Long) row.get(0), ExpectedRows.line(row));
  }

  private static String around(String text, int at) {
    return text.substring(Math.max(0, at - CONTEXT), Math.min(text.length(), at + CONTEXT));
  }

  private void report(String difference) {
    if (found.size() < REPORTED) {
      found.add(difference);
    }
  }

  /** The first few differences, and one more if rows are missing. */
  public List<String> list() {
    List<String> all = new ArrayList<>(found);
    long rows = expected.stream().filter(Objects::nonNull).count();
    if (seen.cardinality() < rows) {
      all.add("only " + seen.cardinality() + " of " + rows + " rows came");
    }
    return all;
  }
}
