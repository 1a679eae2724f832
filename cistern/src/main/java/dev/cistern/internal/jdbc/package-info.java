/** Connections as resources of the engine, and the handles that borrowers get. */
@NullMarked
package dev.cistern.internal.jdbc;

import org.jspecify.annotations.NullMarked;
