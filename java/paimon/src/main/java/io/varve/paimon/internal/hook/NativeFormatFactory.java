package io.varve.paimon.internal.hook;

import io.varve.paimon.internal.format.NativeFormat;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FileFormatFactory;
import org.apache.paimon.format.FileFormatFactory.FormatContext;
import org.apache.paimon.format.parquet.ParquetFileFormat;
import org.apache.paimon.format.parquet.ParquetFileFormatFactory;

/**
 * The factory of the native format. Paimon loads it as a service, which is the last chance to
 * install the format if no trigger has done so.
 */
public final class NativeFormatFactory implements FileFormatFactory {
  /**
   * Also installs the format. If stock's jar comes first, that is too late for the lookup in
   * progress, but in time for the next.
   */
  @Override
  public String identifier() {
    FormatHook.installFromService();
    return ParquetFileFormatFactory.IDENTIFIER;
  }

  @Override
  public FileFormat create(FormatContext context) {
    return FormatHook.install() ? new NativeFormat(context) : new ParquetFileFormat(context);
  }
}
