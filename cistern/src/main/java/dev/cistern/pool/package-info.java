/** A pool for any resource, and the types that it shares with the JDBC pool. */
@NullMarked
package dev.cistern.pool;

import org.jspecify.annotations.NullMarked;
