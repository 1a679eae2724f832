/** Runs one measurement in a JVM of its own, under a time limit. */
@NullMarked
package dev.cistern.bench.harness;

import org.jspecify.annotations.NullMarked;
