/** Cistern as the connection provider of Hibernate ORM. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Its manifest fixes its name.
module dev.cistern.hibernate {
    requires transitive dev.cistern;
    requires transitive org.hibernate.orm.core;
    requires dev.cistern.migration;
    requires jakarta.persistence;
    requires static org.jspecify;

    exports dev.cistern.hibernate;
}
