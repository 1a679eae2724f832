/** Cistern's metrics for Micrometer. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Its manifest fixes its name.
module dev.cistern.micrometer {
    requires transitive dev.cistern;
    requires transitive micrometer.core;
    requires static org.jspecify;

    exports dev.cistern.micrometer;
}
