/** Cistern as the data source of MyBatis. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Its manifest fixes its name.
module dev.cistern.mybatis {
    requires transitive dev.cistern;
    requires transitive org.mybatis;
    requires static org.jspecify;

    exports dev.cistern.mybatis;
}
