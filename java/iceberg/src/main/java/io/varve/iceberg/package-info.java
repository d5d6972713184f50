/** Writes and reads Iceberg tables natively, from Arrow or beneath Iceberg's own API. */
package io.varve.iceberg;
