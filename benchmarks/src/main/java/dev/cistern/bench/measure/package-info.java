/** Load drivers and instruments. They know no scenario and no particular pool. */
@NullMarked
package dev.cistern.bench.measure;

import org.jspecify.annotations.NullMarked;
