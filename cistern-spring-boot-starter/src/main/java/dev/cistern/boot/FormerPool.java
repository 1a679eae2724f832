package dev.cistern.boot;

import dev.cistern.migration.Note;
import dev.cistern.migration.Peer;
import dev.cistern.migration.Translation;
import dev.cistern.migration.Translator;
import java.lang.System.Logger.Level;
import java.util.Properties;
import org.springframework.core.env.Environment;

/** Honours the settings that an application still has for the pool that it used before. */
final class FormerPool {
    private static final System.Logger LOG = System.getLogger("dev.cistern.migration");
    private static final String HIKARI = "spring.datasource.hikari";
    private static final String TOMCAT = "spring.datasource.tomcat";

    private FormerPool() {}

    /** Cistern's equivalents. Only one of the two groups can have been in force, and Boot prefers HikariCP. */
    static Properties settings(Environment environment) {
        Properties hikari = PropertyGroup.read(environment, HIKARI);
        Properties tomcat = PropertyGroup.read(environment, TOMCAT);
        if (hikari.isEmpty()) {
            return tomcat.isEmpty() ? tomcat : translate(Peer.TOMCAT_JDBC, tomcat, "url", environment);
        }
        if (!tomcat.isEmpty()) {
            LOG.log(Level.WARNING, TOMCAT + ".* has no effect, since " + HIKARI + ".* is set");
        }
        return translate(Peer.HIKARICP, hikari, "jdbcUrl", environment);
    }

    private static Properties translate(Peer peer, Properties given, String urlKey, Environment environment) {
        // What some keys mean depends on the driver, so the translator is shown the URL.
        String url = environment.getProperty("spring.datasource.url");
        boolean lendUrl = url != null
                && given.stringPropertyNames().stream().map(PropertyGroup::fold).noneMatch(urlKey::equalsIgnoreCase);
        if (lendUrl) {
            given.setProperty(urlKey, url);
        }
        Translation translation =
                Translator.from(peer).presentKeysOnly().withPrefix("").translate(given);
        Properties settings = translation.properties();
        if (lendUrl) {
            settings.remove("url");
        }
        LOG.log(translation.notes(Note.Kind.IGNORED).isEmpty() ? Level.INFO : Level.WARNING, translation.toString());
        return settings;
    }
}
