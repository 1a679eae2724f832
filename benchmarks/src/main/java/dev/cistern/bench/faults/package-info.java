/** Faults of a real server and its network, and how long Cistern takes over each. */
@NullMarked
package dev.cistern.bench.faults;

import org.jspecify.annotations.NullMarked;
