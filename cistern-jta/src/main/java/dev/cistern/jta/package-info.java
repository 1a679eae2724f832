/** Distributed transactions for Cistern. Start with {@link dev.cistern.jta.Jta}. */
@NullMarked
package dev.cistern.jta;

import org.jspecify.annotations.NullMarked;
