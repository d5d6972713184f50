/**
 * Writes and reads Iceberg tables natively. {@link io.varve.iceberg.IcebergWriter} and {@link
 * io.varve.iceberg.IcebergReader} take and give Arrow. {@link io.varve.iceberg.VarveIceberg}
 * instead installs Varve behind Iceberg's own API.
 */
package io.varve.iceberg;
