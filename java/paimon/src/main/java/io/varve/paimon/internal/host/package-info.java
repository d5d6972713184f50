/**
 * The Paimon that Varve finds at run time: the gate that checks it, the members that are reached by
 * reflection, and its storage. Not API.
 */
package io.varve.paimon.internal.host;
