package io.varve.internal.model;

/** How a term's values are laid out in Arrow. */
public enum Form {
  PLAIN,
  DICTIONARY,
  SHREDDED,
  /** The string is converted to lower case. This is only for a term in a filter. */
  LOWER,
  /** The string is converted to upper case. This is only for a term in a filter. */
  UPPER
}
