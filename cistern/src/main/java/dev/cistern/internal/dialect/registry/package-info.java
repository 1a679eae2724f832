/** Picks the dialect for a database, and holds the dialects that are too small for a package of their own. */
@NullMarked
package dev.cistern.internal.dialect.registry;

import org.jspecify.annotations.NullMarked;
