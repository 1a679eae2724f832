/** One physical connection: its login, its set-up, what a loan has done to it, and how that is undone. */
@NullMarked
package dev.cistern.internal.session;

import org.jspecify.annotations.NullMarked;
