/** The scenarios of {@code scripts/bench}. Each is a class whose static {@code run} method prints its tables. */
@NullMarked
package dev.cistern.bench.scenario;

import org.jspecify.annotations.NullMarked;
