/** Money transfers under random faults, audited: the command behind {@code scripts/soak}. */
@NullMarked
package dev.cistern.bench.soak;

import org.jspecify.annotations.NullMarked;
