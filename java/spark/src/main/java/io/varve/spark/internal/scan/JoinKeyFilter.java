package io.varve.spark.internal.scan;

import io.varve.Filter;
import io.varve.Term;
import java.io.Serializable;
import java.util.List;

/** The test that a row has, at one path, one of the keys of a join's other side. */
public record JoinKeyFilter(Term term, int keyCount, Filter filter) implements Serializable {
  /** Where the cast is strict, a row in which it fails passes too, for Spark to raise the error. */
  public static JoinKeyFilter of(Term term, List<Object> keys, boolean isStrict) {
    Filter test = Filter.in(term, keys);
    return new JoinKeyFilter(
        term, keys.size(), isStrict ? test.or(Filter.isNotNull(term.failures())) : test);
  }

  /** The keys are a table's values, and plans go to event logs, so this only counts them. */
  @Override
  public String toString() {
    return term + " IN (" + keyCount + " keys)";
  }
}
