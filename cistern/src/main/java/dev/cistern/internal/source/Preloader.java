package dev.cistern.internal.source;

import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.dialect.registry.Dialects;
import dev.cistern.internal.engine.Origin;
import dev.cistern.internal.sql.SqlTexts;
import dev.cistern.internal.sql.Syntax;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Loads the classes of a first connection on a thread of its own, while other threads start the JVM's first pool and log
 * in. Loading is most of a cold start. It also keeps the pool's classes from being initialised on a stack that is
 * overflowing, which would leave them unusable for good.
 *
 * <p>In the lists, a word that ends in a dot is the package of the classes that follow it. Two classes whose initialisers
 * need each other must not be listed, because two threads could deadlock over them.
 */
final class Preloader implements Runnable {
    /** The starting thread needs these in the opposite order, so the two threads seldom wait for the same class. */
    static final String ENGINE = """
            engine. Opener$Attempt Opener LinkedQueue observe. StatementFeatures SqlStatistics
            routines. Accounts session. Routines ResetLog
            engine. DeadlockDetector Diagnosis WaitQueue Control LeakDetector KeyBalancer Closer Checker OutageLog
            LoginPoller Repair Dispatcher JvmPauseDetector AheadChecker DebtCollector Sweeper Keeper Events
            AsyncExecutor EventThread Threads TurnPolicy Reserve Slot OpenPacer KeyGroup Inventory Capacity""";

    static final String SESSION = """
            engine. WaitPolicy Waiter FlightSupport dialect. LoginOptions session. Session OptionalCalls SessionProperty AppliedSettings LoanWatch
            SqlImpacts LoanSql SqlImpact SessionLocks SessionKeys InheritedKey SetUpTables
            ValueResidence BorrowerSettings ServerProcess""";

    static final String POSTGRES = """
            dialect. DriverApi PrivateField SharedConnection dialect.postgres. PostgresProxies PostgresReset
            PostgresVariables PostgresDeferral session. OwedWork Debt
            routines. Learner KnownRoutines Catalog PostgresCatalogReader CallGraph sql. Reference""";

    static final String HANDLES = """
            handle. ConnectionHandle CallableStatementHandle ResultSetHandle delegate. Call session. Errors""";

    /** The largest of those that pgjdbc needs once the server has answered. A version may lack some. */
    private static final String PGJDBC = """
            core.v3. QueryExecutorImpl SimpleQuery SimpleParameterList core. Parser
            jdbc. TimestampUtils TypeInfoCache PgDatabaseMetaData PgStatement PgResultSet""";

    private static final int REHEARSED_HASHES = 1024;
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private final Settings settings;

    private Preloader(Settings settings) {
        this.settings = settings;
    }

    /** Gives the thread that it has started, or null if an earlier pool has done so. */
    static @Nullable Thread startOnce(Origin origin, String poolName, Settings settings) {
        if (STARTED.getAndSet(true)) {
            return null;
        }
        Thread thread = origin.newThread("cistern-" + poolName + "-preloader", new Preloader(settings));
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    @Override
    @SuppressWarnings("CheckReturnValue")
    public void run() {
        initialise(ENGINE);
        Syntax syntax = Dialects.named(JdbcSettings.database(settings)).syntax();
        switch (syntax) {
            case POSTGRESQL -> {
                prepareCryptography();
                rehearseScram();
                verifyPgjdbc();
            }
            case MYSQL, SQL_SERVER, ORACLE -> prepareCryptography();
            default -> {}
        }
        initialise(SESSION);
        // This links the lambdas of the caches.
        SqlTexts.of(syntax);
        if (syntax == Syntax.POSTGRESQL) {
            initialise(POSTGRES);
        }
        initialise(HANDLES);
    }

    /** The full names of the pool's classes in a list. */
    static List<String> ownNames(String list) {
        String here = Preloader.class.getPackageName();
        return names(here.substring(0, here.lastIndexOf('.') + 1), list);
    }

    private static List<String> names(String root, String list) {
        List<String> names = new ArrayList<>();
        String prefix = root;
        for (String word : list.replace('\n', ' ').split(" ", -1)) {
            if (word.endsWith(".")) {
                prefix = root + word;
            } else {
                names.add(prefix + word);
            }
        }
        return names;
    }

    private static void initialise(String list) {
        try {
            for (String name : ownNames(list)) {
                Class.forName(name);
            }
        } catch (ClassNotFoundException | LinkageError e) {
            // A native image finds no class by name, and has none to load.
        }
    }

    /**
     * PostgreSQL's login hashes the password 4,096 times. Hashing a text that is no password gets that code compiled
     * while the driver is still connecting.
     */
    private static void rehearseScram() {
        try {
            char[] text = Normalizer.normalize(Preloader.class.getName(), Normalizer.Form.NFKC)
                    .toCharArray();
            SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(text, new byte[16], REHEARSED_HASHES, 256));
        } catch (GeneralSecurityException | RuntimeException e) {
            // The driver reports this if it needs the algorithm.
        }
    }

    /** Asking for a class's fields verifies it. The driver's initialisers are left to the driver's own order. */
    @SuppressWarnings("ReturnValueIgnored")
    private static void verifyPgjdbc() {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        try {
            for (String name : names("org.postgresql.", PGJDBC)) {
                Class.forName(name, false, loader).getFields();
            }
        } catch (ClassNotFoundException | LinkageError e) {
            // This is another driver, or a version with other classes.
        }
    }

    /** A driver needs the security providers only once the server has answered, and they take tens of ms to load. */
    private static void prepareCryptography() {
        try {
            new SecureRandom().nextBytes(new byte[1]);
            Mac.getInstance("HmacSHA256");
        } catch (NoSuchAlgorithmException e) {
            // The driver reports this if it needs the algorithm.
        }
    }
}
