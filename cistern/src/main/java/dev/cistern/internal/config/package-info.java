/** The one definition of each setting, and how typed text becomes a value. */
@NullMarked
package dev.cistern.internal.config;

import org.jspecify.annotations.NullMarked;
