package io.varve.internal;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;

/**
 * A request as native code takes it. Null means the default.
 *
 * @param select null for every column
 * @param filter applied exactly, not only for pruning
 * @param keyOrder how objects in returned Variants are sorted: {@code utf8}, or {@code utf16} for
 *     the hosts that search in the order of Java's strings
 */
public record RequestSpec(
    List<TermSpec> select,
    FilterSpec filter,
    Long limit,
    String zone,
    Integer batchRows,
    Long batchBytes,
    Boolean pruning,
    String keyOrder)
    implements Serializable {
  public static final RequestSpec ALL =
      new RequestSpec(null, null, null, null, null, null, null, null);

  public RequestSpec withSelect(List<TermSpec> terms) {
    return new RequestSpec(terms, filter, limit, zone, batchRows, batchBytes, pruning, keyOrder);
  }

  public RequestSpec withFilter(FilterSpec newFilter) {
    return new RequestSpec(
        select, newFilter, limit, zone, batchRows, batchBytes, pruning, keyOrder);
  }

  public RequestSpec withLimit(Long rows) {
    return new RequestSpec(select, filter, rows, zone, batchRows, batchBytes, pruning, keyOrder);
  }

  public RequestSpec withZone(ZoneId id) {
    return new RequestSpec(
        select, filter, limit, id.getId(), batchRows, batchBytes, pruning, keyOrder);
  }

  public RequestSpec withBatchSize(Integer rows, Long bytes) {
    return new RequestSpec(select, filter, limit, zone, rows, bytes, pruning, keyOrder);
  }

  public RequestSpec withPruning(boolean prune) {
    return new RequestSpec(select, filter, limit, zone, batchRows, batchBytes, prune, keyOrder);
  }

  public RequestSpec withUtf16KeyOrder() {
    return new RequestSpec(select, filter, limit, zone, batchRows, batchBytes, pruning, "utf16");
  }
}
