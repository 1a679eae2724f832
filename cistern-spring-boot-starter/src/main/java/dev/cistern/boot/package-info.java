/**
 * Cistern in Spring Boot 3.5 and 4. Only the classes named {@code Boot3*} and {@code Boot4*} touch types that the two
 * lines do not share, and each is loaded on its own line alone.
 */
@NullMarked
package dev.cistern.boot;

import org.jspecify.annotations.NullMarked;
