package io.varve.tests.stock;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Compares rows that come in any order with the text that each id should have. */
public final class Differences {
  private static final int REPORTED = 5;
  private static final int CONTEXT = 60;

  private final List<String> expected;
  private final BitSet seen = new BitSet();
  private final List<String> found = new ArrayList<>();

  public Differences(List<String> expected) {
    this.expected = expected;
  }

  public void see(long id, String actual) {
    if (id < 0 || id >= expected.size() || seen.get((int) id)) {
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
    if (seen.cardinality() < expected.size()) {
      all.add("only " + seen.cardinality() + " of " + expected.size() + " rows came");
    }
    return all;
  }
}
