/** Not public API: these classes can change in any release. */
package io.varve.paimon.internal;
