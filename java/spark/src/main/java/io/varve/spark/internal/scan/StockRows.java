package io.varve.spark.internal.scan;

import io.varve.internal.host.Unchecked;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;

/** The rows of a stock reader for each of some partitions in turn. */
final class StockRows<T> implements Iterator<InternalRow>, Closeable {
  private final Iterator<InputPartition> partitions;
  private final Function<InputPartition, PartitionReader<T>> open;
  private final Function<T, Iterator<InternalRow>> rowsOf;
  private PartitionReader<T> reader;
  private Iterator<InternalRow> pending = Collections.emptyIterator();

  StockRows(
      Iterator<InputPartition> partitions,
      Function<InputPartition, PartitionReader<T>> open,
      Function<T, Iterator<InternalRow>> rowsOf) {
    this.partitions = partitions;
    this.open = open;
    this.rowsOf = rowsOf;
  }

  StockBatches.Input as(StructType schema) {
    return new StockBatches.Input(this, schema, this);
  }

  @Override
  public boolean hasNext() {
    try {
      while (!pending.hasNext() && (reader != null || partitions.hasNext())) {
        reader = reader == null ? open.apply(partitions.next()) : reader;
        if (reader.next()) {
          pending = rowsOf.apply(reader.get());
        } else {
          close();
        }
      }
    } catch (IOException e) {
      throw Unchecked.rethrow(e);
    }
    return pending.hasNext();
  }

  @Override
  public InternalRow next() {
    return pending.next();
  }

  @Override
  public void close() throws IOException {
    PartitionReader<T> ended = reader;
    reader = null;
    if (ended != null) {
      ended.close();
    }
  }
}
