/** Cistern's metrics for Micrometer. */
@NullMarked
package dev.cistern.micrometer;

import org.jspecify.annotations.NullMarked;
