package io.varve.internal.advice;

import io.varve.internal.advice.StoredTable.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Divides files into groups, each of which is one rewrite, and divides the groups among commits.
 */
final class Groups {
  /**
   * The number of commits to aim for. Each commit writes metadata in proportion to the table's
   * size, so their number must not grow with the table too.
   */
  private static final int COMMITS = 10;

  /** In a very large table, commits come sooner, so that a stopped call loses only minutes. */
  private static final long MAX_UNCOMMITTED_BYTES_PER_WORKER = 8L << 30;

  private static final long MIN_GROUP_BYTES = 1 << 20;

  private Groups() {}

  /**
   * Groups the chosen files. Each group is filled up to the table's target file size, but is made
   * smaller if that gives every worker a group.
   *
   * @param all all of the table's files, in the table's order
   */
  static List<List<File>> of(StoredTable table, List<File> all, Set<String> chosen, int workers) {
    long share =
        bytes(all.stream().filter(file -> chosen.contains(file.name())).toList()) / workers;
    long enough = Math.min(table.targetBytes(), Math.max(share, MIN_GROUP_BYTES));
    List<List<File>> groups = new ArrayList<>();
    for (List<File> alike :
        all.stream()
            .collect(Collectors.groupingBy(File::group, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      long bytes = enough;
      for (File file : alike) {
        if (chosen.contains(file.name())) {
          if (bytes + file.bytes() / 2 >= enough) {
            groups.add(new ArrayList<>());
            bytes = 0;
          }
          groups.get(groups.size() - 1).add(file);
          bytes += file.bytes();
        } else if (table.hasOrderedFiles()) {
          bytes = enough;
        }
      }
    }
    return groups;
  }

  /**
   * Returns the exclusive end index of the groups that share a commit with the one at {@code
   * start}.
   */
  static int endOfCommit(List<List<File>> groups, int start, int workers) {
    int most = Math.max(workers, (groups.size() + COMMITS - 1) / COMMITS);
    int end = start;
    long bytes = 0;
    while (end < Math.min(groups.size(), start + most)
        && bytes / workers < MAX_UNCOMMITTED_BYTES_PER_WORKER) {
      bytes += bytes(groups.get(end++));
    }
    return end;
  }

  static long bytes(List<File> files) {
    return files.stream().mapToLong(File::bytes).sum();
  }
}
