/** A pool as an MBean. */
@NullMarked
package dev.cistern.internal.jmx;

import org.jspecify.annotations.NullMarked;
