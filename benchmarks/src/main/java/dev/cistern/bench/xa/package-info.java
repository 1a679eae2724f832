/** What the XA benchmarks and the XA soak share. */
@NullMarked
package dev.cistern.bench.xa;

import org.jspecify.annotations.NullMarked;
