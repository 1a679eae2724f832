/** What the pool knows of PostgreSQL and pgjdbc. */
@NullMarked
package dev.cistern.internal.dialect.postgres;

import org.jspecify.annotations.NullMarked;
