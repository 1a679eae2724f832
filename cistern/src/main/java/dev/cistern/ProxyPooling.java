package dev.cistern;

/** How a proxy between the pool and PostgreSQL, such as PgBouncer, shares server sessions among its clients. */
public enum ProxyPooling {
    /** Asks each new connection whether there is a proxy, and takes any for {@link #TRANSACTION}. */
    AUTO,
    /** There is no proxy. */
    NONE,
    /** The proxy gives each connection a server session of its own. */
    SESSION,
    /** Each transaction may run in another server session, so nothing is left in one. */
    TRANSACTION
}
