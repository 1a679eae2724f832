package dev.cistern.internal.dialect;

import java.lang.reflect.Field;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Every private field of a driver that the pool reaches into, because the driver has no public way to it. Each is looked
 * up once for a class. If it is missing, or its module is closed, the pool warns once and goes on without it.
 */
public enum PrivateField {
    PGJDBC_READ_ONLY_MODE("readOnlyBehavior", "readOnlyMode=always is not refused behind a transaction-pooling proxy"),
    PGJDBC_PLAN_EPOCH(
            "deallocateEpoch", "the driver cannot be told to drop its plans after DDL or a change of search path"),
    PGJDBC_STREAM("pgStream", "even a server that is reached directly is asked once whether it is Pgpool-II"),
    PGJDBC_COLUMNS("fields", "the types of a result's columns cannot be read after the loan"),
    MARIADB_SOCKET("socket", "an abort may wait for a statement that hangs"),
    MARIADB_RESULT("currResult", "an insert that generates no key may leave another thread's key in place"),
    MARIADB_LOCK("lock", "each unwrap costs a reset"),
    MARIADB_WRITER("writer", "each unwrap costs a reset"),
    MARIADB_COMMAND_LENGTH("cmdLength", "each unwrap costs a reset");

    private final String fieldName;
    private final String consequence;

    @SuppressWarnings("ImmutableEnumChecker") // It only keeps the warning from being repeated.
    private final AtomicBoolean warned = new AtomicBoolean();

    @SuppressWarnings("ImmutableEnumChecker") // It is only a cache.
    private final ClassValue<Optional<Field>> fields = new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> type) {
            try {
                // A method reference to this caller-sensitive method would take a cold JVM a dozen classes to link.
                Field field = type.getDeclaredField(fieldName);
                return field.trySetAccessible() ? Optional.of(field) : Optional.empty();
            } catch (NoSuchFieldException e) {
                return type.getSuperclass() == null ? Optional.empty() : get(type.getSuperclass());
            }
        }
    };

    PrivateField(String fieldName, String consequence) {
        this.fieldName = fieldName;
        this.consequence = consequence;
    }

    /** The field's value, or null if the field is out of reach. */
    public @Nullable Object read(Object owner) {
        try {
            return fieldOf(owner).get(owner);
        } catch (ReflectiveOperationException e) {
            warnOnce(owner);
            return null;
        }
    }

    /** Sets the field, and says whether that was possible. */
    public boolean write(Object owner, Object value) {
        try {
            fieldOf(owner).set(owner, value);
            return true;
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            warnOnce(owner);
            return false;
        }
    }

    /** Adds one to a field of type {@code short}, and says whether that was possible. */
    public boolean increment(Object owner) {
        try {
            Field field = fieldOf(owner);
            field.setShort(owner, (short) (field.getShort(owner) + 1));
            return true;
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            warnOnce(owner);
            return false;
        }
    }

    private Field fieldOf(Object owner) throws NoSuchFieldException {
        return fields.get(owner.getClass()).orElseThrow(() -> new NoSuchFieldException(fieldName));
    }

    private void warnOnce(Object owner) {
        if (!warned.getAndSet(true)) {
            String field = owner.getClass().getName() + "." + fieldName;
            System.getLogger("dev.cistern")
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot reach the driver's field " + field + ", so " + consequence);
        }
    }
}
