package io.varve.tests.paimon;

/** A piece of work to measure. */
interface Step {
  void run() throws Exception;
}
