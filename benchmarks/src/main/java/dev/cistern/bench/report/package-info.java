/** Ranks the measurements and prints them. */
@NullMarked
package dev.cistern.bench.report;

import org.jspecify.annotations.NullMarked;
