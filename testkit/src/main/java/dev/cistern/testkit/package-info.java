/** Fixtures for Cistern's own tests and benchmarks. */
@NullMarked
package dev.cistern.testkit;

import org.jspecify.annotations.NullMarked;
