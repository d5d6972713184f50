/** Writes and reads Paimon tables with Variant columns natively. */
package io.varve.paimon;
