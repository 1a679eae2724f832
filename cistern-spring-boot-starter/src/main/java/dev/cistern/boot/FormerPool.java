package dev.cistern.boot;

import dev.cistern.migration.Note;
import dev.cistern.migration.Peer;
import dev.cistern.migration.Translation;
import dev.cistern.migration.Translator;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/**
 * Honours the settings that an application still has for the pool that it used before. Keys for any other pool had no
 * effect then, so nobody has tried them, and they must have none now.
 */
final class FormerPool {
    static final String FROM = "cistern.migration.from";

    private static final System.Logger LOG = System.getLogger("dev.cistern.migration");

    private FormerPool() {}

    /** For the pool that stands in for Boot's: Cistern's equivalents of the keys that Boot would have bound. */
    static Properties inPlaceOfBoots(Environment environment, Predicate<String> classPath) {
        // With no pool's jar left, the one that was removed is taken to be the one that Boot's starters bring.
        BootPool boots = BootPool.firstOn(classPath).orElse(BootPool.HIKARI);
        return settings(environment, boots, "Boot would have chosen " + boots.word + " on this class path");
    }

    /** For a pool that the application declares. Boot binds no pool's keys to such a bean. */
    static Properties ofDeclaredBean(Environment environment) {
        return settings(environment, null, "the application declares its own data source");
    }

    private static Properties settings(Environment environment, @Nullable BootPool assumed, String whyAssumed) {
        String named = environment.getProperty(FROM, "").strip();
        BootPool former = named.isEmpty() ? assumed : named(named);
        Properties settings = new Properties();
        List<String> unused = new ArrayList<>();
        for (BootPool pool : BootPool.values()) {
            Properties given = PropertyGroup.read(environment, pool.prefix());
            if (pool == former && pool.peer != null && !given.isEmpty()) {
                settings = translate(pool.peer, given, environment);
            } else {
                given.stringPropertyNames().stream().sorted().forEach(key -> unused.add(pool.prefix() + "." + key));
            }
        }
        if (!unused.isEmpty()) {
            String why = named.isEmpty() ? whyAssumed : FROM + " is " + named;
            LOG.log(
                    Level.WARNING,
                    "These keys have no effect: " + String.join(", ", unused)
                            + ". Cistern translates only the keys of the pool in use before, if that was hikari or tomcat, and "
                            + why + ". Remove them, rewrite them under " + PoolProperties.PREFIX
                            + ", or name that pool in " + FROM);
        }
        return settings;
    }

    private static @Nullable BootPool named(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "hikari" -> BootPool.HIKARI;
            case "tomcat" -> BootPool.TOMCAT;
            case "none" -> null;
            default ->
                throw new IllegalArgumentException(
                        "Bad setting " + FROM + "='" + word + "': use hikari, tomcat or none");
        };
    }

    private static Properties translate(Peer peer, Properties given, Environment environment) {
        String urlKey = peer == Peer.HIKARICP ? "jdbcUrl" : "url";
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
