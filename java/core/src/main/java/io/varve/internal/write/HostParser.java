package io.varve.internal.write;

import java.io.Serializable;

/** An engine's own JSON parser, which decides the outcome for a text that native code rejects. */
public interface HostParser extends Serializable {
  /** The two parts of a Variant. */
  record Parsed(byte[] metadata, byte[] value) {}

  /** Parses one text. A null result makes the row's column null. */
  Parsed parse(byte[] text);
}
