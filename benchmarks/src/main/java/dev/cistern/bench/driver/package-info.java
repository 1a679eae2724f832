/** A JDBC driver that does nothing, so that a benchmark measures the pool alone. */
@NullMarked
package dev.cistern.bench.driver;

import org.jspecify.annotations.NullMarked;
