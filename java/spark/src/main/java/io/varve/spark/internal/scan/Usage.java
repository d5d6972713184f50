package io.varve.spark.internal.scan;

import io.varve.Filter;
import io.varve.Term;
import io.varve.internal.advice.PathUse;
import io.varve.internal.model.Expr;
import io.varve.internal.model.Form;
import io.varve.internal.model.Mode;
import io.varve.internal.model.Op;
import io.varve.internal.model.PartialAggregate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.AccumulatorV2;
import org.apache.spark.util.LongAccumulator;

/** Which paths this driver's scans have read of each table. It keeps no value that they had. */
public final class Usage {
  /** Generated queries could name ever more keys. */
  private static final int MAX_TERMS = 2000;

  private static final Map<String, Map<Term, Counts>> BY_TABLE = new ConcurrentHashMap<>();

  private static final class Counts {
    final LongAdder selected = new LongAdder();
    final LongAdder filtered = new LongAdder();
    final LongAdder lookedUp = new LongAdder();
    final LongAdder nanos = new LongAdder();
  }

  private Usage() {}

  /** {@code table} is a {@link TableSource#identity}. */
  public static List<PathUse> of(String table) {
    List<PathUse> uses = new ArrayList<>();
    BY_TABLE
        .getOrDefault(table, Map.of())
        .forEach(
            (term, it) ->
                PathUse.of(
                        term,
                        it.selected.sum(),
                        it.filtered.sum(),
                        it.lookedUp.sum(),
                        it.nanos.sum())
                    .forEach(uses::add));
    return uses;
  }

  /** Notes a scan that is about to run, and returns what its tasks add their time to. */
  static LongAccumulator note(String table, Pushdown pushdown) {
    Map<Term, Counts> known = BY_TABLE.computeIfAbsent(table, unused -> new ConcurrentHashMap<>());
    Set<Counts> all = new HashSet<>();
    BiConsumer<Stream<Term>, Function<Counts, LongAdder>> count =
        (terms, counter) ->
            terms
                .map(Term::spec)
                .filter(term -> term.path() != null && term.mode() != Mode.FAILURES)
                .map(term -> term.unwrapped().with(Form.PLAIN).term())
                .distinct()
                .filter(term -> known.size() < MAX_TERMS || known.containsKey(term))
                .map(term -> known.computeIfAbsent(term, unused -> new Counts()))
                .forEach(
                    counts -> {
                      counter.apply(counts).increment();
                      all.add(counts);
                    });
    List<Filter> tests = Stream.ofNullable(pushdown.filter()).flatMap(Usage::tests).toList();
    count.accept(
        pushdown.paths().values().stream()
            .filter(
                term ->
                    term.spec().aggregate() == null
                        || term.spec().aggregate().kind() != PartialAggregate.Kind.FIRST
                        || term.spec().expr() instanceof Expr.Derive),
        it -> it.selected);
    count.accept(tests.stream().map(Filter::term), it -> it.filtered);
    count.accept(
        tests.stream()
            .filter(
                test ->
                    test.op() == Op.IN && !(test.term().spec().expr() instanceof Expr.ChangeCase))
            .map(Filter::term),
        it -> it.lookedUp);
    LongAccumulator time = new Time(all);
    SparkSession.active().sparkContext().register(time);
    return time;
  }

  private static Stream<Filter> tests(Filter filter) {
    return filter.term() != null
        ? Stream.of(filter)
        : filter.children().stream().flatMap(Usage::tests);
  }

  /** A task gets a plain copy, which Spark merges into this one on the driver. */
  private static final class Time extends LongAccumulator {
    private static final long serialVersionUID = 1L;
    private final transient Set<Counts> paths;

    Time(Set<Counts> paths) {
      this.paths = paths;
    }

    @Override
    public void merge(AccumulatorV2<Long, Long> ofTask) {
      paths.forEach(path -> path.nanos.add(ofTask.value() / paths.size()));
    }
  }
}
