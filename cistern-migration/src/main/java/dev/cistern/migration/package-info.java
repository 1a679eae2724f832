/** Moves a pool's settings to Cistern. Start at {@link dev.cistern.migration.Translator}. */
@NullMarked
package dev.cistern.migration;

import org.jspecify.annotations.NullMarked;
