package io.varve.internal.advice;

import io.varve.VarveException;

/**
 * An object has keys that sort differently in UTF-16, as stock writes them, and in UTF-8, as Varve
 * does. Stock searches in UTF-16 order, so it could miss a key in a rewritten copy.
 */
final class KeyOrderException extends VarveException {
  private static final long serialVersionUID = 1L;

  KeyOrderException() {
    super("A rewrite would take an object's keys out of the UTF-16 order that stock expects");
  }
}
