/** The ways in which databases and drivers can differ. The subpackages say how each one does. */
@NullMarked
package dev.cistern.internal.dialect;

import org.jspecify.annotations.NullMarked;
