/** The Spark plugin. */
package io.varve.spark;
