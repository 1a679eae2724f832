/** Lends, opens, checks and closes resources, knowing nothing of SQL. The invariants are in {@code Inventory}. */
@NullMarked
package dev.cistern.internal.engine;

import org.jspecify.annotations.NullMarked;
