package dev.cistern.internal.source;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.engine.Events;
import dev.cistern.internal.handle.CallableStatementHandle;
import dev.cistern.internal.handle.ConnectionHandle;
import dev.cistern.internal.handle.ResultSetHandle;
import dev.cistern.internal.session.AppliedSettings;
import dev.cistern.internal.session.BorrowerSettings;
import dev.cistern.internal.session.Errors;
import dev.cistern.internal.session.Link;
import dev.cistern.internal.session.OptionalCalls;
import dev.cistern.internal.session.Session;
import dev.cistern.internal.session.SessionProperty;
import dev.cistern.internal.sql.SqlTexts;
import java.lang.invoke.MethodHandles;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;

/**
 * In a cold JVM, loads what the first connection will need while the driver is still loading itself. That also keeps those
 * classes from being initialised on a stack that is overflowing, which would leave them unusable for good.
 */
final class Preloader implements Runnable {
    private static final AtomicBoolean DONE = new AtomicBoolean();

    private Preloader() {}

    static void runOnce(Events events) {
        if (!DONE.getAndSet(true)) {
            events.inBackground(new Preloader());
        }
    }

    @Override
    public void run() {
        List<Class<?>> needed = List.of(
                Link.class,
                OptionalCalls.class,
                SessionProperty.class,
                AppliedSettings.class,
                BorrowerSettings.class,
                Session.class,
                SqlTexts.class,
                ConnectionHandle.class,
                CallableStatementHandle.class,
                ResultSetHandle.class,
                Call.class,
                Errors.class);
        try {
            // A driver hashes the password only once the server has answered, and setting that up takes tens of ms.
            new SecureRandom().nextBytes(new byte[1]);
            Mac.getInstance("HmacSHA256");
            SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256");
            for (Class<?> type : needed) {
                MethodHandles.lookup().ensureInitialized(type);
            }
        } catch (IllegalAccessException | NoSuchAlgorithmException e) {
            // Whatever is needed is then loaded when it is needed.
        }
    }
}
