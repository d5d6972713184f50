/**
 * Writes and reads Paimon tables natively. {@link io.varve.paimon.PaimonWriter} and {@link
 * io.varve.paimon.PaimonReader} take and give Arrow. {@link io.varve.paimon.VarvePaimon} instead
 * installs Varve behind Paimon's own API.
 */
package io.varve.paimon;
