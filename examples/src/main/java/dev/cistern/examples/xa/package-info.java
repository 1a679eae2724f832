/** A transfer between two embedded databases, in one distributed transaction. */
@NullMarked
package dev.cistern.examples.xa;

import org.jspecify.annotations.NullMarked;
