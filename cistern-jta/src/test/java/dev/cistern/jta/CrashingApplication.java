package dev.cistern.jta;

import dev.cistern.CisternDataSource;
import jakarta.transaction.TransactionManager;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import javax.transaction.xa.XAResource;

/**
 * The child JVM of {@link CrashRecoveryTest}. Each line on its input names a round, in which one transaction stops at
 * each step of its commit until the next line. It halts when its input ends.
 */
@SuppressWarnings("CatchAndPrintStackTrace") // The test shows what this prints.
final class CrashingApplication {
    /** The four driver calls of a two-phase commit, each stopped just before it is made. */
    enum Step {
        BEFORE_PREPARE,
        BETWEEN_PREPARES,
        AFTER_LOG_WRITE,
        BETWEEN_COMMITS
    }

    /** Atomikos waits this long before it recovers anything. */
    private static final int LONGEST_TRANSACTION_SECONDS = 12;

    private static final ThreadLocal<Runnable> BEFORE_CALL = ThreadLocal.withInitial(() -> () -> {});

    private CrashingApplication() {}

    /** Takes the manager, its log, whether to recover, and each database's URL, user and password. */
    public static void main(String[] args) throws Exception {
        Manager manager = Manager.valueOf(args[0]);
        TransactionManager tm =
                manager.start(Path.of(args[1]), LONGEST_TRANSACTION_SECONDS, Boolean.parseBoolean(args[2]));
        List<CisternDataSource> pools = List.of(
                pool(tm, XaDriver.POSTGRES.source(args[3], args[4], args[5])),
                pool(tm, XaDriver.MARIADB.source(args[6], args[7], args[8])));
        manager.ready();
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try {
            for (String round; (round = input.readLine()) != null; ) {
                play(manager + " " + round, tm, pools, input);
            }
        } catch (Exception e) {
            e.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static void play(String round, TransactionManager tm, List<CisternDataSource> pools, BufferedReader input)
            throws Exception {
        for (CisternDataSource pool : pools) {
            pool.purge();
            UnderManager.run(pool, "select 1");
        }
        var stopped = new CountDownLatch(Step.values().length);
        var carryOn = new CountDownLatch(1);
        List<Future<Boolean>> transactions = new ArrayList<>();
        for (Step step : Step.values()) {
            transactions.add(UnderManager.elsewhere(() -> {
                stopAt(step, stopped, carryOn);
                try {
                    tm.begin();
                    for (CisternDataSource pool : pools) {
                        UnderManager.run(pool, "insert into xa_crash values ('" + round + " " + step + "')");
                    }
                    tm.commit();
                } catch (Exception e) {
                    e.printStackTrace();
                }
            }));
        }
        stopped.await();
        System.out.println("stopped in " + round);
        if (input.readLine() == null) {
            return;
        }
        carryOn.countDown();
        for (Future<Boolean> transaction : transactions) {
            transaction.get();
        }
        System.out.println("finished " + round);
    }

    private static void stopAt(Step step, CountDownLatch stopped, CountDownLatch carryOn) {
        var steps = List.of(Step.values()).iterator();
        BEFORE_CALL.set(() -> {
            if (steps.hasNext() && steps.next() == step) {
                stopped.countDown();
                try {
                    carryOn.await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }
        });
    }

    private static CisternDataSource pool(TransactionManager tm, XADataSource source) {
        var pool = new CisternDataSource();
        pool.setDataSource(watched(XADataSource.class, source));
        Jta.attach(pool, tm);
        return pool;
    }

    private static <T> T watched(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(
                CrashingApplication.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().matches("prepare|commit")) {
                        BEFORE_CALL.get().run();
                    }
                    try {
                        Object result = method.invoke(target, arguments);
                        Class<?> kind = method.getReturnType();
                        return kind == XAConnection.class || kind == XAResource.class ? watched(kind, result) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
