package io.varve.internal;

/** A public value that only wraps its internal form, which {@link Specs} hands to our modules. */
public abstract class Facade<S> {
  final S spec;

  protected Facade(S spec) {
    this.spec = spec;
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof Facade<?> facade && spec.equals(facade.spec);
  }

  @Override
  public final int hashCode() {
    return spec.hashCode();
  }

  @Override
  public String toString() {
    return spec.toString();
  }
}
