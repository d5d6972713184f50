package io.varve.spark.internal.spi;

import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.Write;

/**
 * A write that a format runs as a query of its own, in which a function takes each task's rows and
 * returns its commit message. {@link TableFormat#write} takes it as it takes a V2 write.
 */
public interface FunctionWrite extends Write {
  Table table();

  /** Makes writers that do with the query's rows what the function would. */
  DataWriterFactory stock();
}
