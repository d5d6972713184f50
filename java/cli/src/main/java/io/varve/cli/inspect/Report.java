package io.varve.cli.inspect;

import io.varve.cli.console.Console;
import io.varve.cli.console.Text;
import io.varve.cli.console.TextTable;
import io.varve.cli.console.TextTable.Heading;
import io.varve.cli.table.Shape;
import io.varve.cli.table.Target;
import io.varve.cli.table.Targets;
import io.varve.internal.advice.Advice;
import io.varve.internal.advice.ColumnLayout;
import io.varve.internal.advice.ColumnLayout.PathTotals;
import io.varve.internal.advice.PathFacts;
import io.varve.internal.advice.Survey;
import io.varve.internal.host.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code varve inspect} prints. */
public final class Report {
  private static final int LISTED = 12;
  private static final double SLOW_FALLBACK_SHARE = 0.1;

  private final Target target;
  private final boolean all;
  private final Console console;

  public Report(Target target, boolean all, Console console) {
    this.all = all;
    this.target = target;
    this.console = console;
  }

  public void print() throws IOException {
    Shape shape = Targets.existing(target);
    Target.DataFiles files = target.dataFiles();
    Survey survey = Survey.of(shape.columns(), files.parquet(), Integer.MAX_VALUE);
    printOverview(shape, files, survey);
    for (Map.Entry<String, ColumnLayout> column : survey.layouts().entrySet()) {
      printPaths(column.getKey(), column.getValue());
      printDifferences(column.getValue());
      printMismatches(column.getValue());
      if (survey.sampledRows(column.getKey()) > 0) {
        List<PathFacts> facts = survey.facts(column.getKey(), List.of());
        printUnshredded(facts, survey.sampledRows(column.getKey()));
        printAdvice(Advice.of(column.getKey(), facts));
      }
    }
    printMisread(survey.misread());
  }

  /** Lists the files that stock may misread. This is printed last, so that the user sees it. */
  private void printMisread(Map<String, List<String>> files) throws IOException {
    if (files.isEmpty()) {
      return;
    }
    section("Stock Spark or Paimon can fail on or misread what an earlier Varve wrote in:");
    for (String file : files.keySet().stream().limit(all ? files.size() : LISTED).toList()) {
      console.print("  " + file + ": " + String.join(", ", files.get(file)));
    }
    more(files.size(), "other file");
    String name = Text.shellWord(target.toString());
    console.print("The values are intact, and Varve reads them. To write them anew:");
    console.print(
        target.isTable() ? "  varve optimize " + name : "  varve copy " + name + " NEW_TARGET");
  }

  private void printOverview(Shape shape, Target.DataFiles files, Survey survey)
      throws IOException {
    console.print(
        "%s: %s stored in %s and %s, %s"
            .formatted(
                target,
                Text.count(survey.rows(), "row"),
                Text.count(files.parquet().size(), "file"),
                Text.count(survey.rowGroups(), "row group"),
                Text.bytes(files.parquetBytes())));
    console.print(shape.listColumns());
    if (!shape.partitionBy().isEmpty()) {
      console.print("It is partitioned by " + String.join(", ", shape.partitionBy()) + ".");
    }
    if (!shape.primaryKey().isEmpty()) {
      console.print("Its primary key is " + String.join(", ", shape.primaryKey()) + ".");
    }
    if (files.others() > 0) {
      console.print("Left out, as not Parquet: " + Text.count(files.others(), "file") + ".");
    }
  }

  private void printPaths(String name, ColumnLayout column) throws IOException {
    long leaves = column.shreddedLeaves();
    section(
        name
            + ": "
            + Text.bytes(column.bytes())
            + (leaves == 0
                ? ", not shredded. Every query reads all of it."
                : ", " + Text.count(leaves, "shredded path")));
    if (leaves == 0) {
      return;
    }
    TextTable table =
        new TextTable(
            List.of(
                new Heading("path", false),
                new Heading("type", false),
                new Heading("size", true),
                new Heading("typed", true),
                new Heading("fallback", true),
                new Heading("missing", true),
                new Heading("files", true)));
    Stream<PathTotals> largest =
        column.paths().stream().sorted(Comparator.comparingLong(path -> -path.bytes)).limit(LISTED);
    Set<PathTotals> listed = all ? Set.copyOf(column.paths()) : largest.collect(Collectors.toSet());
    column.paths().stream()
        .filter(listed::contains)
        .forEach(path -> table.add(cells(path, column.files())));
    table.print(console);
    more(column.paths().size(), "smaller path");
    console.print("A fallback holds nulls, values of another type and an object's other fields.");
  }

  private static List<String> cells(PathTotals path, int files) {
    boolean known = path.counted && !path.isContainer();
    return List.of(
        path.path,
        String.join(" | ", path.filesByType.keySet()),
        Text.bytes(path.bytes),
        known ? Text.share(path.typed, path.total) : "",
        path.counted ? Text.share(path.fallback, path.total) : "",
        known ? Text.share(path.total - path.typed - path.fallback, path.total) : "",
        path.files() == files ? "all" : path.files() + "/" + files);
  }

  private void printDifferences(ColumnLayout column) throws IOException {
    int unshredded =
        column.paths().iterator().next().filesByType.getOrDefault(ColumnLayout.UNTYPED, 0);
    List<String> lines = new ArrayList<>();
    if (unshredded > 0 && unshredded < column.files()) {
      lines.add("Nothing is shredded in " + Text.count(unshredded, "file"));
    }
    for (PathTotals path : column.paths()) {
      int without = column.files() - path.files();
      if (!path.path.equals(ColumnLayout.ROOT)
          && (path.filesByType.size() > 1 || (without > unshredded && !path.isContainer()))) {
        lines.add(
            path.filesByType.entrySet().stream()
                    .map(type -> type.getKey() + " in " + Text.count(type.getValue(), "file"))
                    .collect(Collectors.joining(", ", path.path + ": ", ""))
                + (without == 0 ? "" : ", not shredded in " + Text.count(without, "file")));
      }
    }
    list("The files differ:", lines);
  }

  private void printMismatches(ColumnLayout column) throws IOException {
    list(
        "Often in the fallback, which is slower to read and can keep a filter from skipping:",
        column.paths().stream()
            .filter(path -> path.counted && path.isScalarEverywhere())
            .filter(path -> path.fallback > SLOW_FALLBACK_SHARE * (path.typed + path.fallback))
            .map(
                path ->
                    path.path
                        + ": "
                        + Text.share(path.fallback, path.typed + path.fallback)
                        + " of its values")
            .toList());
  }

  private void printUnshredded(List<PathFacts> facts, long rows) throws IOException {
    List<PathFacts> paths =
        facts.stream().filter(path -> path.shredded() != PathFacts.Shredded.ALL).toList();
    String sampled = "a sample of " + Text.count(rows, "row");
    if (paths.isEmpty()) {
      section("Every path in " + sampled + " is shredded.");
      return;
    }
    section("Not shredded in every file, in " + sampled + ":");
    TextTable table =
        new TextTable(
            List.of(
                new Heading("path", false), new Heading("type", false), new Heading("rows", true)));
    paths.stream()
        .limit(all ? paths.size() : LISTED)
        .forEach(
            path ->
                table.add(
                    List.of(
                        path.path(),
                        path.type(),
                        Text.share(Math.round(path.rowShare() * rows), rows))));
    table.print(console);
    more(paths.size(), "rarer path");
  }

  private void printAdvice(Advice advice) throws IOException {
    TextTable table =
        new TextTable(
            Stream.of("advice", "path", "type", "reason")
                .map(name -> new Heading(name, false))
                .toList());
    advice.forEach(
        (kind, item) -> table.add(List.of(kind, item.path(), item.type(), item.reason())));
    if (advice.pins().isEmpty() && advice.clusterBy() == null) {
      return;
    }
    console.print("");
    table.print(console);
    String name = Text.shellWord(target.toString());
    if (target.isTable()) {
      console.print("To apply it in place, with any paths that your queries read after --pin:");
      console.print(
          "  varve optimize "
              + name
              + (advice.clusterBy() == null
                  ? ""
                  : " [--sort-by " + Text.shellWord(advice.clusterBy().path()) + "]"));
    } else if (!advice.pins().isEmpty()) {
      String paths = advice.properties(Map.of(), "").get(Settings.SHRED_PREFIX + advice.column());
      console.print("To shred these:");
      console.print("  varve copy " + name + " NEW_TARGET --shred " + Text.shellWord(paths));
    }
  }

  private void more(int lines, String what) throws IOException {
    if (!all && lines > LISTED) {
      console.print("and " + Text.count(lines - LISTED, what) + ", which --all lists");
    }
  }

  private void list(String title, List<String> lines) throws IOException {
    if (!lines.isEmpty()) {
      section(title);
    }
    for (String line : all ? lines : lines.stream().limit(LISTED).toList()) {
      console.print("  " + line);
    }
    more(lines.size(), "other path");
  }

  private void section(String title) throws IOException {
    console.print("");
    console.print(title);
  }
}
