/** Handles that move between physical connections: for transaction leases, distributed transactions and several hosts. */
@NullMarked
package dev.cistern.internal.movable;

import org.jspecify.annotations.NullMarked;
