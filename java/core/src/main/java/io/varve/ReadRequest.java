package io.varve;

import io.varve.internal.Facade;
import io.varve.internal.FilterSpec;
import io.varve.internal.RequestSpec;
import io.varve.internal.Specs;
import io.varve.internal.TermSpec;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What to read from a file, a table or a batch. Immutable. */
@Api
public final class ReadRequest extends Facade<RequestSpec> {
  private ReadRequest(RequestSpec spec) {
    super(spec);
  }

  /** Starts with every column of every row. */
  public static Builder builder() {
    return new Builder();
  }

  /** Builds a {@link ReadRequest}. Values are checked when a reader is opened. */
  public static final class Builder {
    private RequestSpec spec = RequestSpec.ALL;
    private List<TermSpec> select;

    private Builder() {}

    /** Adds output columns, in place of all. With none at all, batches have only a row count. */
    public Builder select(Term... terms) {
      if (select == null) {
        select = new ArrayList<>();
      }
      Arrays.stream(terms).map(Specs::of).forEach(select::add);
      return this;
    }

    /** Keeps only the rows that pass. A second call adds to the first with AND. */
    public Builder where(Filter filter) {
      FilterSpec added = Specs.of(filter);
      spec =
          spec.withFilter(
              spec.filter() == null
                  ? added
                  : FilterSpec.combine(FilterSpec.Op.AND, List.of(spec.filter(), added)));
      return this;
    }

    /** Stops after this many rows. */
    public Builder limit(long rows) {
      spec = spec.withLimit(rows);
      return this;
    }

    /** The zone of casts between timestamps, dates and text. The default is UTC. */
    public Builder timeZone(ZoneId zone) {
      spec = spec.withZone(zone);
      return this;
    }

    /** Bounds each batch. One row can pass {@code bytes}. The defaults are 8,192 and 16 MiB. */
    public Builder batchSize(int rows, long bytes) {
      spec = spec.withBatchSize(rows, bytes);
      return this;
    }

    /** Skips files, row groups and pages that can't match. It changes no answer, and is on. */
    public Builder pruning(boolean prune) {
      spec = spec.withPruning(prune);
      return this;
    }

    /** The request as it is now. */
    public ReadRequest build() {
      return new ReadRequest(spec.withSelect(select == null ? null : List.copyOf(select)));
    }
  }
}
