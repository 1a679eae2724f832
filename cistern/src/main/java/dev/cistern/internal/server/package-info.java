/** The pool of connections to one server. */
@NullMarked
package dev.cistern.internal.server;

import org.jspecify.annotations.NullMarked;
