package io.varve.cli.table;

import java.io.IOException;

/** A table, under the name that the user typed. */
abstract class TableTarget<H extends Home> implements Target {
  final String name;
  final H home;

  TableTarget(String name, H home) {
    this.name = name;
    this.home = home;
  }

  @Override
  public void exclusively(TableFolder.Commit commit) throws IOException {
    home.exclusively(commit);
  }

  @Override
  public void close() throws IOException {
    home.close();
  }

  @Override
  public String toString() {
    return name;
  }
}
