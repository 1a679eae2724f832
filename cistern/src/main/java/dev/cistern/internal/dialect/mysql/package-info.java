/** What the pool knows of MySQL, MariaDB and their drivers. */
@NullMarked
package dev.cistern.internal.dialect.mysql;

import org.jspecify.annotations.NullMarked;
