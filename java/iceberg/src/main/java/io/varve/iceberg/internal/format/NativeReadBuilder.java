package io.varve.iceberg.internal.format;

import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.iceberg.internal.host.FileInput;
import io.varve.iceberg.internal.types.IcebergColumns;
import io.varve.iceberg.internal.types.RowAdapter;
import io.varve.iceberg.internal.types.TranslatedFilter;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.TaskReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.encryption.NativeEncryptionInputFile;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;

/**
 * Passes every setting to the stock builder too, and chooses between the native and the stock
 * reader in {@link #build}.
 */
final class NativeReadBuilder<D, S> implements ReadBuilder<D, S> {
  private final NativeFormatModel<D, S> model;
  private final RowAdapter<D, S> adapter;
  private final InputFile file;
  private final ReadBuilder<D, S> stock;
  private final Map<String, String> properties = new HashMap<>();
  private long start;
  private long length = Long.MAX_VALUE;
  private Schema schema;
  private Expression filter = Expressions.alwaysTrue();
  private boolean caseSensitive = true;
  private boolean reuse;
  private Map<Integer, ?> constants = Map.of();
  private NameMapping mapping;

  NativeReadBuilder(NativeFormatModel<D, S> model, RowAdapter<D, S> adapter, InputFile file) {
    this.adapter = adapter;
    this.model = model;
    this.file = file;
    this.stock = model.stock().readBuilder(file);
  }

  @Override
  public ReadBuilder<D, S> split(long start, long length) {
    stock.split(start, length);
    this.start = start;
    this.length = length;
    return this;
  }

  @Override
  public ReadBuilder<D, S> project(Schema newSchema) {
    stock.project(newSchema);
    schema = newSchema;
    return this;
  }

  @Override
  public ReadBuilder<D, S> engineProjection(S engineSchema) {
    stock.engineProjection(engineSchema);
    return this;
  }

  @Override
  public ReadBuilder<D, S> caseSensitive(boolean sensitive) {
    stock.caseSensitive(sensitive);
    caseSensitive = sensitive;
    return this;
  }

  @Override
  public ReadBuilder<D, S> filter(Expression expression) {
    stock.filter(expression);
    filter = expression == null ? Expressions.alwaysTrue() : expression;
    return this;
  }

  @Override
  public ReadBuilder<D, S> set(String key, String value) {
    stock.set(key, value);
    properties.put(key, value);
    return this;
  }

  @Override
  public ReadBuilder<D, S> reuseContainers() {
    stock.reuseContainers();
    reuse = true;
    return this;
  }

  @Override
  public ReadBuilder<D, S> recordsPerBatch(int rows) {
    stock.recordsPerBatch(rows);
    return this;
  }

  @Override
  public ReadBuilder<D, S> idToConstant(Map<Integer, ?> idToConstant) {
    stock.idToConstant(idToConstant);
    constants = idToConstant;
    return this;
  }

  @Override
  public ReadBuilder<D, S> withNameMapping(NameMapping nameMapping) {
    stock.withNameMapping(nameMapping);
    mapping = nameMapping;
    return this;
  }

  @Override
  public CloseableIterable<D> build() {
    if (!model.isNative(schema, properties, this::obstacle)) {
      return stock.build();
    }
    // Callers apply the filter again, so the parts that have no native form can be left out.
    Expression bound = Binder.bind(schema.asStruct(), filter, caseSensitive);
    RowPlan<D> plan = new RowPlan<>(adapter, schema, constants, reuse);
    return new FileRows(
        plan,
        FileTask.of(FileInput.of(file), IcebergColumns.forRead(plan.stored(), mapping, Map.of()))
            .withSplit(start, length),
        plan.request().withFilter(TranslatedFilter.of(bound, plan.filterable()).filter()));
  }

  private Optional<String> obstacle() {
    return file instanceof NativeEncryptionInputFile
        ? Optional.of("the table is encrypted")
        : Optional.empty();
  }

  private final class FileRows extends CloseableGroup implements CloseableIterable<D> {
    private final RowPlan<D> plan;
    private final FileTask source;
    private final ReadRequest request;

    FileRows(RowPlan<D> plan, FileTask source, ReadRequest request) {
      this.plan = plan;
      this.source = source;
      this.request = request;
    }

    @Override
    public CloseableIterator<D> iterator() {
      try {
        NativeRows<D> rows = new NativeRows<>(source, request, plan, this::stockFrom, properties);
        addCloseable(rows);
        return rows;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /**
     * Resumes with the stock reader at a position in the file. Stock's rows have no positions, so
     * its filter is turned off and the rows before that position are counted and dropped.
     */
    private CloseableIterator<D> stockFrom(long position) throws IOException {
      long returned = 0;
      if (position > 0) {
        returned = position - firstPosition();
        stock.filter(Expressions.alwaysTrue());
      }
      CloseableIterable<D> all = stock.build();
      addCloseable(all);
      CloseableIterator<D> rows = all.iterator();
      for (long row = 0; row < returned; row++) {
        rows.next();
      }
      return rows;
    }

    /** Returns the position of the split's first row. Finding it reads only the footer. */
    private long firstPosition() throws IOException {
      ReadRequest first = ReadRequest.builder().select(Term.rowPosition()).limit(1).build();
      try (TaskReader reader = TaskReader.open(null, List.of(source), first, RowBuffer.ALLOCATOR)) {
        reader.loadNextBatch();
        return reader.returnedUntil() - 1;
      }
    }
  }
}
