package io.varve.cli.table;

import java.io.Closeable;
import java.io.IOException;

/** Where a table is kept: in a folder of its own, or in a catalog. */
interface Home extends Closeable {
  /** Runs a commit while other commits are locked out, if no catalog does that already. */
  default void exclusively(TableFolder.Commit commit) throws IOException {
    commit.run();
  }

  /** Tidies up after a staged table was given up. */
  default void abandon() throws IOException {}

  interface OwnFolder extends Home {
    TableFolder folder();

    @Override
    default void exclusively(TableFolder.Commit commit) throws IOException {
      folder().exclusively(commit);
    }

    @Override
    default void abandon() throws IOException {
      folder().removeIfUnused();
    }

    @Override
    default void close() {}
  }
}
