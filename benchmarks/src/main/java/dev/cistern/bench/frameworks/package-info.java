/** One query, as each framework runs it under Spring. */
@NullMarked
package dev.cistern.bench.frameworks;

import org.jspecify.annotations.NullMarked;
