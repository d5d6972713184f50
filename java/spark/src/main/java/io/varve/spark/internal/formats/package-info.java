/** The list of table formats. Each has a package below this one, and nothing else names it. */
package io.varve.spark.internal.formats;
