/** Shared by Varve's own modules. Nothing here is API, and any release may change it. */
package io.varve.internal;
