package io.varve;

import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Marks a type or member that is public only so that Varve's own modules can use it. Any release
 * may change it.
 */
@Api
@Documented
@Retention(RetentionPolicy.RUNTIME)
public @interface Internal {}
