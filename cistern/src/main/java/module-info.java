/** Cistern: a JDBC connection pool, and a pool for any other resource. */
module dev.cistern {
    requires transitive java.sql;
    requires transitive java.naming;
    requires java.management;
    requires static org.jspecify;

    exports dev.cistern;
    exports dev.cistern.pool;

    uses java.sql.Driver;
}
