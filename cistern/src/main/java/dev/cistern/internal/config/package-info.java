/** The settings, and how typed text becomes their values. Each is defined by one row of src/build/settings.txt. */
@NullMarked
package dev.cistern.internal.config;

import org.jspecify.annotations.NullMarked;
