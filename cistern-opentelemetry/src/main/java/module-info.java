/** Cistern's metrics for OpenTelemetry. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Its manifest fixes its name.
module dev.cistern.opentelemetry {
    requires transitive dev.cistern;
    requires transitive io.opentelemetry.api;
    requires static org.jspecify;

    exports dev.cistern.opentelemetry;
}
