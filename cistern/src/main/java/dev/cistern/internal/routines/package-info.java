/** Learns from the catalog which routines, triggers and views change the session. */
@NullMarked
package dev.cistern.internal.routines;

import org.jspecify.annotations.NullMarked;
