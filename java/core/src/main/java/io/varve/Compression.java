package io.varve;

/** The codecs that a file can be written with. */
@Api
public enum Compression {
  ZSTD,
  SNAPPY,
  GZIP,
  /** Parquet's {@code LZ4_RAW}. */
  LZ4,
  NONE
}
