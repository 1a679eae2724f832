/** Tells what a SQL text may leave behind in its session. */
@NullMarked
package dev.cistern.internal.sql;

import org.jspecify.annotations.NullMarked;
