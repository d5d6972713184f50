package io.varve.spark.internal.host;

import io.varve.internal.host.Unchecked;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import scala.Option;
import scala.Product;

/**
 * Copies one of Spark's case classes with some arguments changed by name, as Scala can. The other
 * arguments differ between versions of Spark.
 */
final class CaseClass<T extends Product> {
  private final Class<T> type;
  private final List<String> required;
  private final List<String> optional;
  private final Optional<Method> copy;
  private final List<String> parameters;

  CaseClass(Class<T> type, String... changed) {
    this(type, List.of(changed), List.of());
  }

  private CaseClass(Class<T> type, List<String> required, List<String> optional) {
    this.type = type;
    this.required = required;
    this.optional = optional;
    this.copy = Stream.of(type.getMethods()).filter(it -> it.getName().equals("copy")).findFirst();
    this.parameters =
        copy.stream().flatMap(it -> Stream.of(it.getParameters())).map(Parameter::getName).toList();
  }

  List<String> parameters() {
    return parameters;
  }

  /** Also changes those of these arguments that this version has. Their values come last. */
  CaseClass<T> andIfPresent(String... names) {
    return new CaseClass<>(type, required, List.of(names));
  }

  /** The arguments that are to be changed, and that this version lacks. */
  Stream<String> missing() {
    return required.stream()
        .filter(name -> !parameters.contains(name))
        .map(name -> type.getName() + "." + name);
  }

  /**
   * Takes a value for each changed argument, in order. A second list of arguments, as in 4.3's
   * pruning subquery, holds options that are left empty.
   */
  T copy(T original, Object... values) {
    Object[] arguments = new Object[parameters.size()];
    Arrays.fill(arguments, Option.empty());
    for (int i = 0; i < original.productArity(); i++) {
      arguments[i] = original.productElement(i);
    }
    for (int i = 0; i < required.size(); i++) {
      arguments[parameters.indexOf(required.get(i))] = values[i];
    }
    for (int i = 0; i < optional.size(); i++) {
      if (parameters.contains(optional.get(i))) {
        arguments[parameters.indexOf(optional.get(i))] = values[required.size() + i];
      }
    }
    try {
      return type.cast(copy.orElseThrow().invoke(original, arguments));
    } catch (InvocationTargetException e) {
      throw Unchecked.rethrow(e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
