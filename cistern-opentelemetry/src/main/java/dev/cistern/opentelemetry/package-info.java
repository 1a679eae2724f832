/** Cistern's metrics for OpenTelemetry. */
@NullMarked
package dev.cistern.opentelemetry;

import org.jspecify.annotations.NullMarked;
