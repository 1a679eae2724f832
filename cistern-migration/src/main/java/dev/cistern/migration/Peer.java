package dev.cistern.migration;

/** A pool whose settings can be translated. */
public enum Peer {
    TOMCAT_JDBC("Tomcat JDBC", "tomcat"),
    XAPOOL("XAPool", "xapool"),
    HIKARICP("HikariCP", "hikari");

    private final String title;
    private final String word;

    Peer(String title, String word) {
        this.title = title;
        this.word = word;
    }

    /** What prefixes and the command line call it. */
    String word() {
        return word;
    }

    Table table() {
        return switch (this) {
            case TOMCAT_JDBC -> TomcatTable.TABLE;
            case XAPOOL -> XaPoolTable.TABLE;
            case HIKARICP -> HikariTable.TABLE;
        };
    }

    @Override
    public String toString() {
        return title;
    }
}
