package dev.cistern.migration;

import dev.cistern.CisternDataSource;
import dev.cistern.migration.Note.Kind;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import javax.naming.Context;
import org.jspecify.annotations.Nullable;

/** Cistern's settings for another pool's, with a note on each of those. */
public final class Translation {
    private final Peer peer;
    private final Map<String, Object> settings;
    private final List<Note> notes;
    private final AtomicBoolean logged = new AtomicBoolean();

    Translation(Peer peer, Map<String, Object> settings, List<Note> notes) {
        this.peer = peer;
        this.settings = settings;
        this.notes = List.copyOf(notes);
    }

    public List<Note> notes() {
        return notes;
    }

    public List<Note> notes(Kind kind) {
        return notes.stream().filter(note -> note.kind() == kind).toList();
    }

    /**
     * Cistern's settings, password included. A data source or a validator that the peer's settings name is made or looked
     * up now, and is there as an object.
     *
     * @throws IllegalArgumentException naming every refused setting, or an object that cannot be made
     */
    public Properties properties() {
        return properties(null);
    }

    /**
     * Configures a pool, and the first time logs the notes, as {@code dev.cistern.migration}.
     *
     * @throws IllegalArgumentException as {@link #properties} does; the pool is then unchanged
     */
    public void applyTo(CisternDataSource pool) {
        applyTo(pool, null);
    }

    /** A new pool with these settings, not yet started. See {@link #applyTo}. */
    public CisternDataSource newPool() {
        CisternDataSource pool = new CisternDataSource();
        applyTo(pool);
        return pool;
    }

    @Override
    public String toString() {
        return peer + " settings, translated:" + lines(notes);
    }

    void applyTo(CisternDataSource pool, @Nullable Context context) {
        pool.configure(properties(context));
        if (settings.get("password") instanceof String password) {
            pool.setPassword(password); // As properties, it was trimmed; the old pool sent it as it is.
        }
        if (!logged.getAndSet(true)) {
            log(
                    Level.INFO,
                    "translated",
                    notes.stream().filter(note -> note.kind() != Kind.IGNORED).toList());
            log(Level.WARNING, "that have no effect", notes(Kind.IGNORED));
        }
    }

    /** With nothing made or looked up. Throws IllegalArgumentException if a setting is refused. */
    Map<String, Object> settings() {
        List<Note> refused = notes(Kind.REFUSED);
        if (!refused.isEmpty()) {
            throw new IllegalArgumentException("Cannot translate these " + peer + " settings:" + lines(refused));
        }
        return settings;
    }

    private Properties properties(@Nullable Context context) {
        Properties properties = new Properties();
        settings()
                .forEach((name, value) ->
                        properties.put(name, value instanceof Deferred deferred ? deferred.make(context) : value));
        return properties;
    }

    private void log(Level level, String heading, List<Note> some) {
        if (!some.isEmpty()) {
            System.getLogger("dev.cistern.migration").log(level, peer + " settings " + heading + ":" + lines(some));
        }
    }

    private static String lines(List<Note> some) {
        return some.stream().map(note -> "\n  " + note).collect(Collectors.joining());
    }
}
