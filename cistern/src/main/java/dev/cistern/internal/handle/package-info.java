/** The connection that a borrower gets, with its statements, results and values. Each is tied to one session. */
@NullMarked
package dev.cistern.internal.handle;

import org.jspecify.annotations.NullMarked;
