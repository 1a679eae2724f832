/** All that Cistern's other modules may use of the pool's insides. It depends on no other internal package. */
@NullMarked
package dev.cistern.internal.spi;

import org.jspecify.annotations.NullMarked;
