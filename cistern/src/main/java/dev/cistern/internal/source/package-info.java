/** What stands directly behind a data source: starting and closing its pool, and its MBean. */
@NullMarked
package dev.cistern.internal.source;

import org.jspecify.annotations.NullMarked;
