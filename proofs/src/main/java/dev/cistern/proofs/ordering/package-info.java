/** jcstress tests of the engine's lock-free steps. Only they see what compilers and processors reorder. */
@NullMarked
package dev.cistern.proofs.ordering;

import org.jspecify.annotations.NullMarked;
