/** Cistern and its peers, each set up in the same way. */
@NullMarked
package dev.cistern.bench.pools;

import org.jspecify.annotations.NullMarked;
