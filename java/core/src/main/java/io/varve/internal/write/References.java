package io.varve.internal.write;

import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.jni.CData;
import io.varve.internal.model.Column;
import io.varve.internal.scan.BatchStream;
import io.varve.internal.scan.PreparedScan;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Notes which Variants of some buffered rows are still in a file, and gets them from there when the
 * rows are written. The rows refer to one file, in the order of their positions, so that the file
 * is read once from front to back.
 */
public final class References {
  /** The files of one partition. */
  public interface Target {
    void write(NativeBatch batch, int[] rows) throws IOException;

    /** Passes the rows to {@link NativeWriter#copy}, and returns how many that has written. */
    int copy(Copy rows) throws IOException;
  }

  /** The most columns that can hold references, since a row has one bit for each. */
  public static final int MAX_COLUMNS = Integer.SIZE;

  /**
   * The buffered references span at most this many positions in their file, because reading whole
   * values takes memory for each position that is skipped.
   */
  private static final long MAX_SPAN = 4 << 20;

  /**
   * One batch of whole values has at most this many repeated rows. A join can repeat a large value
   * any number of times, and each repeat is a copy in memory.
   */
  private static final int MAX_REPEATS = 64;

  private final List<String> names;
  private final List<String> sourceNames;
  private ReferencedFile file;
  private long[] positions = new long[0];
  // For each row, a bit for each column that holds a reference.
  private int[] masks = new int[0];
  private int rows;
  private long first;
  private long last;

  /** For each column that may hold references, {@code sources} names the column in the files. */
  public References(List<String> names, List<String> sources) {
    this.names = names;
    this.sourceNames = sources;
  }

  public boolean isEmpty() {
    return file == null;
  }

  /** Whether a reference may be added to those that are here, or must wait for {@link #clear}. */
  public boolean accepts(ReferencedFile next, long position) {
    return next.equals(file) && position >= last && position - first < MAX_SPAN;
  }

  /** Notes a row that refers to a file in the columns whose bits are set. */
  public void add(int row, ReferencedFile next, long position, int mask) {
    if (row >= masks.length) {
      masks = Arrays.copyOf(masks, 2 * row + 1024);
      positions = Arrays.copyOf(positions, masks.length);
    }
    first = file == null ? position : first;
    file = next;
    last = position;
    masks[row] = mask;
    positions[row] = position;
    rows = row + 1;
  }

  public void clear() {
    Arrays.fill(masks, 0, rows, 0);
    file = null;
    rows = 0;
  }

  /**
   * Writes the chosen rows of the batch, which must ascend, or all its rows if {@code chosen} is
   * null.
   */
  public void write(NativeBatch batch, int[] chosen, Target target) throws IOException {
    if (file == null) {
      target.write(batch, chosen);
      return;
    }
    int[] all = chosen == null ? IntStream.range(0, batch.rows()).toArray() : chosen;
    int end = all.length;
    while (end > 0 && maskOf(all[end - 1]) == 0) {
      end--;
    }
    int copied = end == 0 ? 0 : copyLeaves(batch, Arrays.copyOf(all, end), target);
    if (copied < end) {
      writeWholeValues(batch, Arrays.copyOfRange(all, copied, end), target);
    }
    if (end < all.length) {
      target.write(batch, Arrays.copyOfRange(all, end, all.length));
    }
  }

  private int maskOf(int row) {
    return row < rows ? masks[row] : 0;
  }

  /** Writes as many of the first rows as it can by copying leaves, and returns their number. */
  private int copyLeaves(NativeBatch batch, int[] chosen, Target target) throws IOException {
    int mask = masks[chosen[0]];
    long[] own = new long[chosen.length];
    for (int i = 0; i < chosen.length; i++) {
      own[i] = positions[chosen[i]];
      if (masks[chosen[i]] != mask || (i > 0 && own[i] == own[i - 1])) {
        return 0;
      }
    }
    Map<String, Column> sources = new LinkedHashMap<>();
    columnsIn(mask).forEach(column -> sources.put(names.get(column), source(column)));
    Copy left = new Copy(batch, chosen, own, file, sources);
    for (int taken = 1; taken > 0 && left.rows().length > 0; left = left.withoutFirst(taken)) {
      taken = target.copy(left);
    }
    return chosen.length - left.rows().length;
  }

  private IntStream columnsIn(int mask) {
    return IntStream.range(0, names.size()).filter(column -> (mask >>> column & 1) != 0);
  }

  private Column source(int column) {
    return file.columns().stream()
        .filter(source -> source.name().equals(sourceNames.get(column)))
        .findFirst()
        .orElseThrow();
  }

  /**
   * Reads the referenced values as a scan would, and writes the rows with them. The last of the
   * chosen rows must hold a reference.
   */
  private void writeWholeValues(NativeBatch batch, int[] chosen, Target target) throws IOException {
    // For each row, how many distinct positions come before its own.
    int[] ranks = new int[chosen.length];
    LongStream.Builder skipped = LongStream.builder();
    long lowest = -1;
    long highest = -1;
    int count = 0;
    int used = 0;
    for (int i = 0; i < chosen.length; i++) {
      long position = positions[chosen[i]];
      if (masks[chosen[i]] != 0 && position != highest) {
        lowest = count++ == 0 ? position : lowest;
        LongStream.range(Math.max(lowest, highest + 1), position).forEach(skipped);
        highest = position;
      }
      ranks[i] = Math.max(0, count - 1);
      used |= masks[chosen[i]];
    }
    int[] columns = columnsIn(used).toArray();
    ReadRequest request =
        ReadRequest.builder()
            .build()
            .withSelect(
                IntStream.of(columns)
                    .mapToObj(it -> Term.column(sourceNames.get(it)).as(names.get(it)))
                    .toList())
            .withFilter(
                Filter.atLeast(Term.rowPosition(), lowest)
                    .and(Filter.atMost(Term.rowPosition(), highest)));
    try (PreparedScan scan = new PreparedScan(request);
        BatchStream stream = file.without().apply(skipped.build().toArray()).open(scan)) {
      for (int done = 0, read = 0; done < chosen.length; ) {
        try (NativeBatch values = next(stream)) {
          int base = read;
          read += values.rows();
          while (done < chosen.length && ranks[done] < read) {
            int end = done + 1;
            while (end < chosen.length
                && ranks[end] < read
                && end - done - (ranks[end] - ranks[done]) < MAX_REPEATS) {
              end++;
            }
            int[] picks = Arrays.stream(ranks, done, end).map(rank -> rank - base).toArray();
            int[] part = Arrays.copyOfRange(chosen, done, end);
            try (NativeBatch filled = fill(batch, part, values, picks, columns)) {
              target.write(filled, null);
            }
            done = end;
          }
        }
      }
    }
  }

  private static NativeBatch next(BatchStream stream) throws IOException {
    try (CData structs = new CData()) {
      if (stream.exportNext(structs.array.memoryAddress(), Long.MAX_VALUE) == 0) {
        throw new IOException("A data file has fewer rows than when it was scanned");
      }
      stream.exportSchema(structs.schema.memoryAddress());
      return NativeBatch.of(structs.array.memoryAddress(), structs.schema.memoryAddress());
    }
  }

  private NativeBatch fill(
      NativeBatch batch, int[] part, NativeBatch values, int[] picks, int[] columns) {
    Map<String, int[]> byName = new LinkedHashMap<>();
    for (int column : columns) {
      int[] own = new int[part.length];
      Arrays.setAll(own, i -> (masks[part[i]] >>> column & 1) == 0 ? -1 : picks[i]);
      byName.put(names.get(column), own);
    }
    return batch.filled(part, values, byName);
  }
}
