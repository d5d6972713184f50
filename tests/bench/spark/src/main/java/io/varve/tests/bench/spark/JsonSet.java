package io.varve.tests.bench.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.tests.support.Workload;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** JSON Lines of a generated workload or a real set, which is repeated to a size. */
final class JsonSet {
  static final String ALL = "events,traces," + String.join(",", Workload.REAL_SETS);

  /** The field that {@link #varied} adds to each row. It has one of a thousand values. */
  static final String USER = "acting_user";

  /** A JSON string, with the colon after it if it is a key, or a number. */
  private static final Pattern TOKEN =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"\\s*+:?|[\\d.]++(?:[eE][-+]?\\d+)?");

  private static final int EVENT_BYTES = 440;
  private static final int TRACE_BYTES = 4200;

  private JsonSet() {}

  /** Those of a list with commas that this machine has. */
  static List<String> available(String names) {
    List<String> found = new ArrayList<>();
    for (String name : names.split(",", -1)) {
      if (isReal(name) && !Files.exists(Workload.realSet(name))) {
        System.out.printf("Skipped %s: no outside data at %s%n", name, Workload.realSet(name));
      } else {
        found.add(name);
      }
    }
    return found;
  }

  static boolean isReal(String name) {
    return !name.equals("events") && !name.equals("traces");
  }

  /**
   * At least so many bytes. A real set is shuffled anew each time that it is repeated, if at all.
   */
  static Path file(String name, long bytes, boolean shuffled, Path folder) throws IOException {
    if (name.equals("events")) {
      return Workload.events((int) (bytes / EVENT_BYTES / 10_000 + 1) * 10_000);
    } else if (name.equals("traces")) {
      return Workload.traces((int) (bytes / TRACE_BYTES / 4000 + 1) * 4000);
    }
    List<String> lines;
    try (InputStream in = Workload.open(Workload.realSet(name))) {
      lines = new ArrayList<>(new String(in.readAllBytes(), UTF_8).lines().toList());
    }
    Path file = Files.write(folder.resolve("input.jsonl"), new byte[0]);
    Random random = new Random(1);
    do {
      if (shuffled) {
        Collections.shuffle(lines, random);
      }
      Files.write(file, lines, StandardOpenOption.APPEND);
    } while (Files.size(file) < bytes);
    return file;
  }

  /**
   * Writes a set in which no row repeats, since repeats would flatter dictionaries. Each time that
   * a real row is used, its long strings and its long numbers get other last characters.
   */
  static Path varied(String name, long bytes, Path folder) throws IOException {
    Path source = file(name, isReal(name) ? 1 : bytes, false, folder);
    Path file = folder.resolve("varied.jsonl");
    Random random = new Random(1);
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      for (long written = 0; written < bytes; ) {
        try (BufferedReader in = Files.newBufferedReader(source)) {
          for (String line; written < bytes && (line = in.readLine()) != null; ) {
            String row = isReal(name) ? vary(line, random) : line;
            out.write("{\"" + USER + "\":\"u" + random.nextInt(1000) + "\",");
            out.append(row, 1, row.length()).append('\n');
            written += row.length();
          }
        }
      }
    }
    return file;
  }

  private static String vary(String line, Random random) {
    StringBuilder row = new StringBuilder(line.length() + 64);
    int copied = 0;
    for (Matcher token = TOKEN.matcher(line); token.find(); ) {
      int last = token.end() - 1;
      int length = token.end() - token.start();
      if (line.charAt(last) == '"' && length > 32) {
        row.append(line, copied, last).append(Integer.toHexString(random.nextInt(1 << 16)));
        copied = last;
      } else if (length > 5 && token.group().matches("[\\d.]+\\d{3}")) {
        row.append(line, copied, last - 2).append(100 + random.nextInt(900));
        copied = last + 1;
      }
    }
    return row.append(line, copied, line.length()).toString();
  }

  /** Makes the view {@code texts} of {@code (id, json)}. A line's id is its place in the file. */
  static void asTexts(SparkSession spark, Path file) {
    Configuration hadoop = new Configuration();
    // One task for a small file, and two for a large one.
    hadoop.setLong(
        FileInputFormat.SPLIT_MINSIZE, Math.max(64 << 20, file.toFile().length() / 2 + 1));
    JavaRDD<Row> lines =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .newAPIHadoopFile(
                file.toString(), TextInputFormat.class, LongWritable.class, Text.class, hadoop)
            .map(line -> RowFactory.create(line._1().get(), line._2().toString()));
    spark
        .createDataFrame(lines, StructType.fromDDL("id BIGINT, json STRING"))
        .createOrReplaceTempView("texts");
  }
}
