/** The wording that messages share. */
/** The wording that messages share. */
@NullMarked
package dev.cistern.internal.text;

import org.jspecify.annotations.NullMarked;
