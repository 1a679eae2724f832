/** The command behind {@code scripts/bench}. */
@NullMarked
package dev.cistern.bench;

import org.jspecify.annotations.NullMarked;
