/** Runs one measurement in a JVM of its own, under a time limit. */
@NullMarked
package dev.cistern.bench.fork;

import org.jspecify.annotations.NullMarked;
