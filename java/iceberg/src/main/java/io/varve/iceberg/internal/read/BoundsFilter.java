package io.varve.iceberg.internal.read;

import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.iceberg.internal.format.VariantBounds;
import io.varve.iceberg.internal.types.Schemas;
import io.varve.internal.scan.PreparedScan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/** Skips files by the Variant bounds in their manifests, which Iceberg's planning can't use. */
public final class BoundsFilter {
  private record PathTerm(Term term, int fieldId, String key) {}

  private final List<PathTerm> terms = new ArrayList<>();
  private final Set<String> columns = new LinkedHashSet<>();

  public BoundsFilter(ReadRequest request, Schema schema) {

    if (request.filter() == null || !request.pruning()) {
      return;
    }
    for (Term term : request.filter().terms().distinct().toList()) {
      NestedField field = term.spec().path() == null ? null : Schemas.field(schema, term);
      String key = field == null ? null : VariantBounds.key(term.spec().path());
      if (key != null && field.type().isVariantType()) {
        terms.add(new PathTerm(term, field.fieldId(), key));
        columns.add(schema.findColumnName(field.fieldId()));
      }
    }
  }

  /** The columns whose statistics planning must keep. */
  public Set<String> columns() {
    return columns;
  }

  /**
   * Returns false only if no row of the file can pass the filter. {@code scan} must have been
   * prepared with the same filter.
   */
  public boolean mightMatch(PreparedScan scan, ContentFile<?> file) {
    List<PreparedScan.Bounds> known = new ArrayList<>();
    for (PathTerm path : terms) {
      try {
        VariantBounds.of(file, path.fieldId())
            .flatMap(bounds -> bounds.forTerm(path.term(), path.key()))
            .ifPresent(known::add);
      } catch (RuntimeException unreadable) {
        // Stock never parses these bounds, so a fault in them must not fail a query.
        return true;
      }
    }
    return scan.mightMatch(known);
  }
}
