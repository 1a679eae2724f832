/** Concurrent money transfers through the pool: the command behind {@code scripts/demo}. */
@NullMarked
package dev.cistern.examples.transfers;

import org.jspecify.annotations.NullMarked;
