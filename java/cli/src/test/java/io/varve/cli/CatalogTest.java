package io.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CatalogTest extends CommandTest {
  private static final String EVENTS = "iceberg:db.events";

  private String database;
  private Path jdbc;

  @BeforeEach
  void createTable() throws IOException {
    database = "jdbc:sqlite:" + folder.resolve("catalog.db");
    jdbc =
        file(
            "lake.properties",
            "type=jdbc\nuri=" + database + "\nwarehouse=" + folder.resolve("ice"));
    load("{\"a\":1}", EVENTS, "--catalog", jdbc).succeeded();
  }

  @Test
  void icebergsJdbcCatalogHasTheTableUnderTheFilesName() throws SQLException {
    load("{\"a\":2}", EVENTS, "--catalog", jdbc).succeeded();

    assertThat(read(EVENTS, "--catalog", jdbc, "--select", "$.a"))
        .containsOnly("{\"$.a\":1}", "{\"$.a\":2}");
    assertThat(varve("inspect", EVENTS, "--catalog", jdbc).succeeded()).contains("2 files");
    try (Connection connection = DriverManager.getConnection(database);
        Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery("SELECT catalog_name, table_name FROM iceberg_tables")) {
      assertThat(row.next()).isTrue();
      assertThat(List.of(row.getString(1), row.getString(2))).containsExactly("lake", "events");
    }
  }

  @Test
  void aCatalogsTablesCanBeOnS3() throws IOException {
    Process server =
        new ProcessBuilder(System.getProperty("varve.root") + "/scripts/s3-server", "lake")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      String endpoint = server.inputReader().readLine();
      assertThat(endpoint).startsWith("http://127.0.0.1:");
      Path s3 =
          file(
              "s3.properties",
              """
              type=jdbc
              uri=%s
              warehouse=s3://lake/warehouse
              io-impl=org.apache.iceberg.aws.s3.S3FileIO
              s3.endpoint=%s
              s3.path-style-access=true
              s3.access-key-id=test
              s3.secret-access-key=test
              client.region=us-east-1
              """
                  .formatted(database, endpoint));
      varve("copy", EVENTS, EVENTS, "--catalog", jdbc, "--target-catalog", s3).succeeded();
      load("{\"a\":2}", EVENTS, "--catalog", s3).succeeded();

      assertThat(read(EVENTS, "--catalog", s3, "--select", "$.a"))
          .containsExactly("{\"$.a\":1}", "{\"$.a\":2}");
      assertThat(files()).filteredOn(file -> file.toString().endsWith(".parquet")).hasSize(1);
    } finally {
      server.destroy();
    }
  }

  @Test
  void copiesFromOneCatalogToAnother() throws IOException {
    Path paimon = file("paimon.properties", "warehouse=" + folder.resolve("pm"));
    varve("copy", EVENTS, "paimon:db.events", "--catalog", jdbc, "--target-catalog", paimon)
        .succeeded();

    assertThat(read("paimon:db.events", "--catalog", paimon))
        .isEqualTo(read(target("paimon", "pm/db.db/events")))
        .containsExactly("{\"id\":0,\"payload\":{\"a\":1}}");
  }

  @Test
  void aCommitWhoseOutcomeIsUnknownKeepsItsFiles() throws IOException, SQLException {
    try (Connection connection = DriverManager.getConnection(database);
        Statement statement = connection.createStatement()) {
      // FAIL reports an error, but keeps what the statement has changed.
      statement.execute(
          "CREATE TRIGGER lost_reply AFTER UPDATE ON iceberg_tables"
              + " BEGIN SELECT RAISE(FAIL, 'connection lost'); END");
    }
    Result result = load("{\"a\":2}", EVENTS, "--catalog", jdbc);

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("isn't known whether", "were kept");
    assertThat(files()).filteredOn(file -> file.toString().endsWith(".parquet")).hasSize(2);
    assertThat(read(EVENTS, "--catalog", jdbc)).hasSize(2);
  }

  @Test
  void aRefusedCommitDeletesItsFiles() throws IOException, SQLException {
    load("1", "iceberg:db.busy", "--catalog", jdbc, "--property", "commit.retry.num-retries=0")
        .succeeded();
    try (Connection connection = DriverManager.getConnection(database);
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TRIGGER beaten BEFORE UPDATE ON iceberg_tables BEGIN SELECT RAISE(IGNORE); END");
    }

    assertThat(load("2", "iceberg:db.busy", "--catalog", jdbc).failed(1))
        .contains("refused the commit");
    assertThat(files()).filteredOn(file -> file.toString().matches(".*/busy/.*parquet")).hasSize(1);
  }

  @Test
  void mistakesAreExplained() throws IOException {
    Path noDriver = file("other.properties", "type=jdbc\nuri=jdbc:nothing:x\nwarehouse=" + folder);

    assertThat(varve("read", "iceberg:events", "--catalog", jdbc).failed(2)).contains("db.table");
    assertThat(varve("read", "iceberg:db.none", "--catalog", jdbc).failed(1))
        .contains("doesn't exist");
    assertThat(varve("read", EVENTS, "--catalog", "absent.properties").failed(1))
        .contains("no such file");
    assertThat(varve("read", EVENTS, "--catalog", noDriver).failed(1)).contains("VARVE_CLASSPATH");
    assertThat(load("1", target("iceberg", "ice/db/events")).failed(1))
        .contains("table of a catalog");
  }
}
