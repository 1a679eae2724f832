/** What is measured. A scenario plans its tables; its trials take the measurements, one pool to a JVM. */
@NullMarked
package dev.cistern.bench.scenario;

import org.jspecify.annotations.NullMarked;
