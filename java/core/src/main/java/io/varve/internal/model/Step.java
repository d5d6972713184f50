package io.varve.internal.model;

/** One step of a path in a Variant. */
public sealed interface Step {
  /** A field of an object. */
  record Key(String name) implements Step {
    /** Returns the step with its key in quotes, so that any key can be parsed back. */
    @Override
    public String toString() {
      return "['" + name.replace("'", "''") + "']";
    }
  }

  /** One element of an array. */
  record Index(int position) implements Step {}

  /** Every element of an array: the {@code [*]} of a path. */
  record Elements() implements Step {}
}
