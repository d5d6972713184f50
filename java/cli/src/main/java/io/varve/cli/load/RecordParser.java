package io.varve.cli.load;

import io.varve.BadRowException;
import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.Variants;
import io.varve.cli.input.BadRecord;
import io.varve.cli.input.RecordBatch;
import io.varve.cli.input.Rejects;
import io.varve.internal.batch.Kernels;
import io.varve.internal.model.Input;
import java.io.IOException;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.util.TransferPair;

/** Parses records into Variants, lifts columns from them, and sets the bad ones aside. */
final class RecordParser {
  private final LoadColumns columns;
  private final boolean keepLastDuplicate;
  private final Rejects rejects;
  private final Map<Lift, Long> misfits = new LinkedHashMap<>();

  RecordParser(LoadColumns columns, boolean keepLastDuplicate, Rejects rejects) {
    this.columns = columns;
    this.keepLastDuplicate = keepLastDuplicate;
    this.rejects = rejects;
  }

  Map<Lift, Long> misfits() {
    return misfits;
  }

  LoadBatch parse(RecordBatch records) throws IOException {
    try (StructVector variants = encode(records.texts(), true)) {
      VectorSchemaRoot parsed = VectorSchemaRoot.of(records.numbers(), variants);
      BitSet skipped = new BitSet();
      VectorSchemaRoot rows = Variants.evaluate(parsed, request(variants.getName()));
      try {
        if (rows.getRowCount() < records.rows()) {
          setAside(records, variants, skipped);
        }
        countMisfits(parsed, variants.getName());
        return LoadBatch.parsed(records, rows, skipped);
      } catch (IOException | RuntimeException e) {
        rows.close();
        throw e;
      }
    }
  }

  private StructVector encode(FieldVector texts, boolean nullOnError) {
    return Kernels.encode(
        texts, new Kernels.Encode(Input.JSON, keepLastDuplicate, false, nullOnError));
  }

  /** The table's columns, for the records that parsed and have every required value. */
  private ReadRequest request(String variants) {
    ReadRequest.Builder request = ReadRequest.builder();
    if (columns.numbered()) {
      request.select(Term.column(LoadColumns.ID));
    }
    request.where(Filter.isNotNull(Term.column(variants)));
    for (Lift lift : columns.lifts()) {
      request.select(term(variants, lift).as(lift.name()));
      if (columns.required().contains(lift.name())) {
        request.where(Filter.isNotNull(term(variants, lift)));
      }
    }
    return request.select(Term.column(variants).as(columns.payload())).build();
  }

  private static Term term(String variants, Lift lift) {
    return Term.path(variants, lift.path(), lift.type());
  }

  private void setAside(RecordBatch records, StructVector variants, BitSet skipped)
      throws IOException {
    Map<Lift, BitSet> absent = absentRequiredValues(variants);
    for (int row = 0; row < records.rows(); row++) {
      Optional<String> reason =
          variants.isNull(row) ? Optional.of(whyNotJson(records, row)) : lacking(absent, row);
      if (reason.isPresent()) {
        BadRecord bad = records.bad(row, reason.get());
        if (rejects == null) {
          throw bad.failure();
        }
        rejects.add(bad);
        skipped.set(row);
      }
    }
  }

  private Map<Lift, BitSet> absentRequiredValues(StructVector variants) {
    Map<Lift, BitSet> absent = new LinkedHashMap<>();
    for (Lift lift : columns.lifts()) {
      if (columns.required().contains(lift.name())) {
        BitSet rows = new BitSet();
        try (FieldVector values = Variants.get(variants, lift.path(), lift.type())) {
          for (int row = 0; row < values.getValueCount(); row++) {
            rows.set(row, values.isNull(row));
          }
        }
        absent.put(lift, rows);
      }
    }
    return absent;
  }

  private static Optional<String> lacking(Map<Lift, BitSet> absent, int row) {
    return absent.keySet().stream()
        .filter(lift -> absent.get(lift).get(row))
        .findFirst()
        .map(
            lift ->
                "the column %s can't be null, and %s has no %s"
                    .formatted(lift.name(), lift.path(), lift.type()));
  }

  /**
   * Finds out why a record is not JSON by parsing it again alone, since the parse of a batch gives
   * only a null for a bad record.
   */
  private String whyNotJson(RecordBatch records, int row) {
    TransferPair slice = records.texts().getTransferPair(records.texts().getAllocator());
    try (FieldVector alone = (FieldVector) slice.getTo()) {
      slice.splitAndTransfer(row, 1);
      encode(alone, false).close();
      throw new IllegalStateException("A record was refused in its batch, but not alone");
    } catch (BadRowException e) {
      return e.reason();
    }
  }

  private void countMisfits(VectorSchemaRoot parsed, String variants) {
    List<Lift> lifts =
        columns.lifts().stream().filter(lift -> !columns.required().contains(lift.name())).toList();
    if (lifts.isEmpty()) {
      return;
    }
    ReadRequest.Builder request = ReadRequest.builder();
    lifts.forEach(lift -> request.select(term(variants, lift).failures().as(lift.name())));
    try (VectorSchemaRoot failures = Variants.evaluate(parsed, request.build())) {
      for (int i = 0; i < lifts.size(); i++) {
        long count = failures.getRowCount() - (long) failures.getVector(i).getNullCount();
        if (count > 0) {
          misfits.merge(lifts.get(i), count, Long::sum);
        }
      }
    }
  }
}
