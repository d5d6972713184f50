package io.varve.internal.model;

/** How a term's values are laid out in Arrow. */
public enum Form {
  PLAIN,
  DICTIONARY,
  SHREDDED
}
