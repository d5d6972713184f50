/**
 * Speeds up JSON parsing and writes. {@code PlanNativeWrites} puts Varve's writers into V2 writes,
 * and {@code PlanFunctionWrites} does so where a format writes from a function of its own. {@code
 * JsonColumns} leaves a JSON text for the writer to parse if the query only writes the result, and
 * {@code CarriedColumns} leaves a Variant in its old file for the writer to copy. For other JSON,
 * the rule {@code ParseJsonNatively} adds a {@code VarveParseJsonExec}, which parses a batch at a
 * time.
 */
package io.varve.spark.internal.write;
