package dev.cistern.testkit.stub;

import java.sql.Connection;
import java.sql.ResultSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Remembers what each one-argument setter was given, for its getter to return. */
final class Attributes {
    private final Map<String, @Nullable Object> values = new HashMap<>();

    static Attributes ofNewSession() {
        var settings = new Attributes();
        settings.put("TransactionIsolation", Connection.TRANSACTION_READ_COMMITTED);
        settings.put("Holdability", ResultSet.HOLD_CURSORS_OVER_COMMIT);
        settings.put("Catalog", "stub");
        settings.put("Schema", "public");
        settings.put("TypeMap", new HashMap<String, Class<?>>());
        return settings;
    }

    synchronized void put(String attribute, @Nullable Object value) {
        values.put(attribute, value);
    }

    synchronized @Nullable Object get(String attribute) {
        return values.get(attribute);
    }

    /** Stores the argument of a setter, or returns the stored value for a getter. Otherwise returns null. */
    @Nullable
    Object access(Invocation call) {
        String method = call.methodName();
        if (method.startsWith("set") && call.arity() == 1) put(method.substring(3), call.argument(0));
        else if (method.startsWith("get") && call.arity() == 0) return get(method.substring(3));
        else if (method.startsWith("is") && call.arity() == 0) return get(method.substring(2));
        return null;
    }
}
