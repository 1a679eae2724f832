/**
 * JDBC interfaces that forward every method and know nothing of the pool. The {@code Delegating*} interfaces are generated.
 * A wrapper implements one of them, and supplies the hooks of {@link dev.cistern.internal.delegate.Delegate}. The movable
 * handles, all metadata, the guarded LOBs and the layer for PgBouncer are built this way.
 */
@NullMarked
package dev.cistern.internal.delegate;

import org.jspecify.annotations.NullMarked;
