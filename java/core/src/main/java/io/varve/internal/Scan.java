package io.varve.internal;

import java.util.List;

/** A request on one file or batch, as native code takes it. */
record Scan(
    String name,
    RequestSpec request,
    List<Column> columns,
    Long start,
    Long length,
    boolean local) {}
