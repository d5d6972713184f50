package io.varve.internal.advice;

import io.varve.internal.batch.Syntax;
import io.varve.internal.model.Step;

/**
 * What is known about one path of a Variant column.
 *
 * @param type the type of most of its values, or null if no value was found
 * @param rowShare the fraction of sampled rows that have the path
 * @param bytes the path's size in the files, which is an estimate unless every file shreds it
 * @param distinctShare the fraction of its sampled values that differ from all before them
 * @param distinct the highest number of distinct values in one batch of the sample
 * @param use how queries have used the path, or null if none has
 */
public record PathFacts(
    String column,
    String path,
    String type,
    double rowShare,
    long bytes,
    Shredded shredded,
    double distinctShare,
    long distinct,
    PathUse use) {
  /** Whether none, some or all of the files give the path columns of its own. */
  public enum Shredded {
    NONE,
    SOME,
    ALL
  }

  public boolean isInArray() {
    return Syntax.steps(path).stream().anyMatch(Step.Elements.class::isInstance);
  }
}
