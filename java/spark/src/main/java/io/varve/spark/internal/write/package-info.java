/**
 * Speeds up {@code parse_json} and writes. The rule is {@code ParseJsonNatively}. {@code
 * DeferParsing} leaves a text to the native writer where it goes straight there. Elsewhere {@code
 * VarveParseJsonExec} parses by batch. {@code IcebergRows} hands Spark's rows to Iceberg's native
 * model.
 */
package io.varve.spark.internal.write;
