package io.varve.internal.advice;

import io.varve.VarveException;

/**
 * A stored object has its keys in UTF-16 order, where that differs from the UTF-8 order that Varve
 * writes. Stock searches in UTF-16 order, so it could miss a key in a rewritten copy.
 */
final class KeyOrderException extends VarveException {
  private static final long serialVersionUID = 1L;

  KeyOrderException() {
    super("An object's keys are in UTF-16 order, which a rewrite would change");
  }
}
