/**
 * The Iceberg that Varve finds at run time: the gate that checks it, the members that are reached
 * by reflection, and its storage. Not API.
 */
package io.varve.iceberg.internal.host;
