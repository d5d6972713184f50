/** Not an API: nothing in this package or below it is kept stable. */
package io.varve.spark.internal;
