/**
 * The benchmarks in Spark. Each is a class that {@code scripts/bench} runs on one {@code Harness}.
 */
package io.varve.tests.bench.spark;
