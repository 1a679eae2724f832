/** Translates the settings of Tomcat JDBC, XAPool and HikariCP to Cistern's. */
module dev.cistern.migration {
    requires transitive dev.cistern;
    requires static org.jspecify;

    exports dev.cistern.migration;
}
