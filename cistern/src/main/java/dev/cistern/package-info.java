/** The JDBC connection pool. Start at {@link dev.cistern.CisternDataSource}. */
@NullMarked
package dev.cistern;

import org.jspecify.annotations.NullMarked;
