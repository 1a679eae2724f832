/** What listens to statements: the query log and the statistics per SQL text. */
@NullMarked
package dev.cistern.internal.observe;

import org.jspecify.annotations.NullMarked;
