package io.varve.cli.query;

import io.varve.cli.console.CommandException;
import io.varve.cli.table.Shape;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An item of {@code --select}: {@code OPERAND [AS NAME]}.
 *
 * @param name the alias, or else the item as it was typed
 */
public record Selection(Operand operand, String name) {
  private static final Pattern ALIAS =
      Pattern.compile("(?isU)\\s+AS\\s+(?:(\\w+)|`([^`]+)`|\"([^\"]+)\")");

  /** Parses the flag's arguments. An item that is repeated counts once. */
  public static List<Selection> parse(List<String> arguments, Shape shape) {
    List<Selection> selections =
        Words.items(arguments).stream().map(item -> parse(item, shape)).distinct().toList();
    Set<String> names = new HashSet<>();
    for (Selection selection : selections) {
      if (!names.add(selection.name)) {
        throw CommandException.misuse(
            "--select has two items named '" + selection.name + "'",
            "Give one of them another name, with AS.");
      }
    }
    return selections;
  }

  public static List<Selection> wholeRows(Shape shape) {
    return shape.columns().stream()
        .map(column -> new Selection(new Operand(column.name(), null, null), column.name()))
        .toList();
  }

  private static Selection parse(String item, Shape shape) {
    if (shape.column(item).isEmpty()) {
      Matcher alias = ALIAS.matcher(item);
      for (int at = 0; at < item.length(); at = Words.unitEnd(item, at)) {
        if (alias.region(at, item.length()).matches()) {
          int group = alias.group(1) != null ? 1 : alias.group(2) != null ? 2 : 3;
          return new Selection(Operand.parse(item.substring(0, at), shape), alias.group(group));
        }
      }
    }
    return new Selection(Operand.parse(item, shape), item);
  }
}
