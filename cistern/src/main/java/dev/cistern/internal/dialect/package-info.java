/** What differs between databases and drivers, one class per family. */
@NullMarked
package dev.cistern.internal.dialect;

import org.jspecify.annotations.NullMarked;
