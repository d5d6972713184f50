package io.varve.internal;

/** Unwraps public values. */
public final class Specs {
  private Specs() {}

  /** The internal form of a value. A mutable one must be copied before it is changed. */
  public static <S> S of(Facade<S> value) {
    return value.spec;
  }
}
