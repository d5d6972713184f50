package io.varve.tests.spark.bench;

import io.varve.tests.spark.Kind;
import io.varve.tests.spark.bench.Table.Layout;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The trials of each part, in an order in which every table is made before it is read. */
final class Plan {
  enum Part {
    /** Makes the tables of events, which the next five parts read. */
    LOAD,
    COLD,
    HOT,
    /** Hot, on the tables that Varve wrote. */
    OWN,
    LIMIT,
    DUCKDB,
    REAL,
    SWEEPS,
    STREAM,
    S3
  }

  private static final List<Kind> FORMATS =
      List.of(Kind.ICEBERG, Kind.PAIMON_APPEND, Kind.PAIMON_KEYED);
  private static final List<Engine> SPARKS = List.of(Engine.STOCK, Engine.VARVE);

  private final Options options;
  private final Data events;
  private final Data tenth;
  private final List<Trial> trials = new ArrayList<>();

  Plan(Options options) {
    this.options = options;
    this.events = new Data(Data.EVENTS, options.rows());
    this.tenth = new Data(Data.TENTH, options.rows() / 10);
    Stream.of(Part.values()).filter(options.parts()::contains).forEach(this::add);
  }

  List<Trial> trials() {
    return trials;
  }

  private void add(Part part) {
    switch (part) {
      case LOAD -> addLoads();
      case COLD -> {
        for (Table table : tables(FORMATS, Engine.STOCK)) {
          SPARKS.forEach(engine -> add("cold " + table, engine, run -> Queries.cold(run, table)));
        }
        tables(FORMATS, Engine.VARVE)
            .forEach(table -> add("cold " + table, Engine.VARVE, run -> Queries.cold(run, table)));
      }
      case HOT -> {
        List<Table> formats =
            Stream.concat(tables(FORMATS, Engine.STOCK).stream(), updated().stream()).toList();
        SPARKS.forEach(engine -> addHot("hot", engine, formats));
        SPARKS.forEach(engine -> addHot("hot parquet", engine, files()));
      }
      case OWN -> addHot("hot own", Engine.VARVE, tables(FORMATS, Engine.VARVE));
      case LIMIT -> addLimits();
      case DUCKDB ->
          files()
              .forEach(
                  table -> add(table.type(), Engine.DUCKDB, run -> DuckDb.measure(run, table)));
      case REAL -> SPARKS.forEach(this::addRealSets);
      case SWEEPS -> SPARKS.forEach(this::addSweeps);
      case STREAM -> {
        Data streamed = new Data(Loads.STREAM, tenth.rows());
        for (Engine engine : SPARKS) {
          List<Table> tables =
              FORMATS.stream().limit(2).map(kind -> shredded(streamed, kind, engine)).toList();
          add("stream", engine, run -> Loads.stream(run, tables));
        }
      }
      case S3 ->
          SPARKS.forEach(
              engine ->
                  add(
                      "s3",
                      engine,
                      run -> Sweeps.onS3(run, shredded(tenth, Kind.ICEBERG, engine))));
    }
  }

  private void addLoads() {
    add("texts", Engine.STOCK, events::texts);
    add(
        "load",
        Engine.STOCK,
        run -> {
          Loads.measure(run, tables(FORMATS, Engine.STOCK));
          for (Table table : updated()) {
            Loads.update(run, shredded(events, Kind.PAIMON_KEYED, Engine.STOCK), table);
          }
        });
    add("load", Engine.VARVE, run -> Loads.measure(run, tables(FORMATS, Engine.VARVE)));
    if (!files().isEmpty()) {
      trials.add(
          new Trial(
              "load parquet",
              files().get(0).spark(),
              Engine.STOCK,
              2,
              run -> Loads.measure(run, files())));
    }
  }

  private void addHot(String title, Engine engine, List<Table> tables) {
    Trial.Body body =
        run -> {
          for (Table table : tables) {
            Queries.hot(run, table, Queries.withExtremes(events));
          }
          // The first table met a cold JVM. Stock's shredded queries are too long for that to
          // count.
          if (engine == Engine.VARVE || tables.get(0).layout() == Layout.UNSHREDDED) {
            Queries.hot(run, tables.get(0), Queries.withExtremes(events));
          }
        };
    if (!tables.isEmpty()) {
      trials.add(new Trial(title, tables.get(0).spark(), engine, 2, body));
    }
  }

  /** The plain columns get a pass for each table type, so that their JVM is as warm as Varve's. */
  private void addLimits() {
    add(
        PlainColumns.TABLE,
        Engine.STOCK,
        run -> {
          PlainColumns.create(run, events);
          for (int pass = 0; pass < FORMATS.size(); pass++) {
            PlainColumns.measure(run, events);
          }
        });
    add(
        Decompression.WORK,
        Engine.STOCK,
        run -> {
          for (Table table : tables(FORMATS, Engine.STOCK)) {
            if (table.layout() == Layout.UNSHREDDED) {
              Decompression.measure(run, table);
            }
          }
        });
  }

  /** Each engine queries the Iceberg tables that it wrote. */
  private void addRealSets(Engine engine) {
    List<Table> tables =
        Data.REAL.stream()
            .filter(name -> Files.exists(Data.realFile(name)))
            .map(name -> shredded(new Data(name, 0), Kind.ICEBERG, engine))
            .toList();
    add(
        "real sets",
        engine,
        run -> {
          if (tables.isEmpty()) {
            System.err.print("skipped, as " + System.getProperty("varve.data") + " has none; ");
          }
          Loads.measure(run, tables);
          for (Table table : tables) {
            Queries.hot(run, table, table.data().queries());
          }
        });
  }

  /** On a tenth of the rows, which also shows how Varve's time and memory grow. */
  private void addSweeps(Engine engine) {
    Table table = shredded(tenth, Kind.ICEBERG, engine);
    add(
        "sweeps",
        engine,
        run -> {
          Loads.measure(run, List.of(table));
          Queries.hot(run, table, Sweeps.queries());
          Queries.hot(run, table, tenth.queries());
        });
    trials.add(
        new Trial(
            "one thread",
            table.spark(),
            engine,
            1,
            run -> Queries.hot(run, table, Sweeps.onOneThread())));
  }

  private void add(String title, Engine engine, Trial.Body body) {
    trials.add(new Trial(title, "4.0", engine, 2, body));
  }

  private static Table shredded(Data data, Kind kind, Engine writer) {
    return new Table(data, kind, Layout.SHREDDED, writer);
  }

  private List<Table> files() {
    return tables(List.of(Kind.PARQUET), Engine.STOCK);
  }

  private List<Table> updated() {
    return chosen(Stream.of(new Table(events, Kind.PAIMON_KEYED, Layout.UPDATED, Engine.STOCK)));
  }

  /** The unshredded come first: stock runs those often enough to warm its JVM. */
  private List<Table> tables(List<Kind> kinds, Engine writer) {
    return chosen(
        Stream.of(Layout.UNSHREDDED, Layout.SHREDDED)
            .flatMap(
                layout -> kinds.stream().map(kind -> new Table(events, kind, layout, writer))));
  }

  private List<Table> chosen(Stream<Table> tables) {
    return tables.filter(table -> options.tables().matcher(table.type()).find()).toList();
  }
}
