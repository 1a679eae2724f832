package dev.cistern.proofs;

import java.lang.invoke.VarHandle;
import java.util.List;
import org.jetbrains.kotlinx.lincheck.runner.Runner;
import org.jetbrains.kotlinx.lincheck.strategy.managed.BaseObjectTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.ManagedStrategy;
import org.jetbrains.kotlinx.lincheck.strategy.managed.ManagedStrategySettings;
import org.jetbrains.kotlinx.lincheck.strategy.managed.MemoryTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.MonitorTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.ObjectTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.ParkingTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.modelchecking.ModelCheckingMonitorTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.modelchecking.ModelCheckingParkingTracker;
import org.jetbrains.lincheck.jvm.agent.LincheckInstrumentation;
import org.jetbrains.lincheck.trace.TraceContext;
import org.jetbrains.lincheck.util.AnalysisSectionsKt;
import sun.nio.ch.lincheck.ResultInterceptor;
import sun.nio.ch.lincheck.ThreadDescriptor;

/**
 * Turns Lincheck's events into steps: an access to a racy field, an atomic operation, taking a monitor, or a call to the database. Threads,
 * monitors, parks and spin loops are left to Lincheck, except that no park returns by itself, which would hide a lost
 * wake-up.
 */
abstract class StepByStep extends ManagedStrategy {
    /** The scenario's own thread. */
    static final int CONDUCTOR = 0;

    static final long REAL_MILLIS_PER_SCHEDULE = 100_000;

    /** Above the length of the engine's longest honest loop, which is over its table of hints. */
    private static final int LAPS_THAT_MEAN_SPINNING = 1000;

    private static final int NO_BOUND = Integer.MAX_VALUE;
    private static final ManagedStrategySettings SETTINGS = new ManagedStrategySettings(
            REAL_MILLIS_PER_SCHEDULE, LAPS_THAT_MEAN_SPINNING, NO_BOUND, NO_BOUND, false, true, false, List.of());
    private static final TraceContext NAMES = LincheckInstrumentation.INSTANCE.getContext();

    private final ObjectTracker objects = new BaseObjectTracker();
    private final MonitorTracker monitors = new ModelCheckingMonitorTracker();
    private final ParkingTracker parking = new ModelCheckingParkingTracker(false);
    private final RacyFields racyFields = new RacyFields();
    private volatile boolean over;
    private Throwable uncaught;

    StepByStep(Runner runner) {
        super(runner, SETTINGS, false, NAMES);
    }

    /** Whether another thread runs before this one's next step. The conductor's steps are where it gives way. */
    abstract boolean yieldsBeforeStep(int thread);

    /** What ended a thread other than the conductor, if anything did. */
    final Throwable uncaught() {
        return uncaught;
    }

    @Override
    protected void initializeInvocation() {
        super.initializeInvocation();
        racyFields.newSchedule();
        over = false;
    }

    @Override
    public void beforeReadField(ThreadDescriptor thread, int place, Object owner, int field, ResultInterceptor read) {
        beforeAccess(thread, field, false);
    }

    @Override
    public void beforeWriteField(ThreadDescriptor thread, int place, Object owner, Object value, int field) {
        beforeAccess(thread, field, true);
    }

    @Override
    public void onMethodCall(
            ThreadDescriptor thread, int place, int method, Object target, Object[] given, ResultInterceptor result) {
        thread.enterIgnoredSection();
        try {
            String name = NAMES.getMethodPool().get(method).getMethodName();
            boolean conducts = running() == CONDUCTOR;
            if (conducts ? name.equals("giveWay") : isAtomic(target)) {
                step();
            } else if (result != null) {
                replaceIfUnrepeatable(name, target, result);
            }
        } finally {
            thread.leaveIgnoredSection();
        }
    }

    @Override
    public void beforeLock(ThreadDescriptor thread, int place) {
        thread.enterIgnoredSection();
        try {
            if (running() != CONDUCTOR) {
                step();
            }
        } finally {
            thread.leaveIgnoredSection();
        }
    }

    @Override
    public void lock(ThreadDescriptor thread, Object monitor) {
        super.lock(thread, monitor);
        noteMonitor(thread, monitor, true);
    }

    @Override
    public void unlock(ThreadDescriptor thread, int place, Object monitor) {
        noteMonitor(thread, monitor, false);
        super.unlock(thread, place, monitor);
    }

    private void noteMonitor(ThreadDescriptor thread, Object monitor, boolean taken) {
        thread.enterIgnoredSection();
        try {
            racyFields.noteMonitor(monitor, taken);
        } finally {
            thread.leaveIgnoredSection();
        }
    }

    /** Ends the pool's threads with the scenario. */
    @Override
    public void onThreadFinish(int thread) {
        if (thread == CONDUCTOR) {
            over = true;
            AnalysisSectionsKt.enterIgnoredSection();
            getThreadScheduler().abortOtherThreads();
            AnalysisSectionsKt.leaveIgnoredSection();
        }
        super.onThreadFinish(thread);
    }

    @Override
    public void afterThreadRunException(ThreadDescriptor thread, Throwable error) {
        if (!over && !AnalysisSectionsKt.isLincheckInternalException(error)) {
            uncaught = error;
        }
        super.afterThreadRunException(thread, error);
    }

    @Override
    protected void onSwitchPoint(int thread) {
        unblockInterruptedThreads();
    }

    @Override
    protected boolean shouldSwitch() {
        return false;
    }

    private void beforeAccess(ThreadDescriptor thread, int field, boolean writes) {
        thread.enterIgnoredSection();
        try {
            if (running() != CONDUCTOR
                    && racyFields.noteAccess(NAMES.getFieldPool().get(field), writes)) {
                step();
            }
        } finally {
            thread.leaveIgnoredSection();
        }
    }

    private void step() {
        int thread = running();
        unblockInterruptedThreads();
        if (yieldsBeforeStep(thread)) {
            switchCurrentThread(thread, null);
        }
    }

    private int running() {
        if (over || getSuddenInvocationResult() != null) {
            getThreadScheduler().abortCurrentThread();
        }
        return getThreadScheduler().getScheduledThreadId();
    }

    private static boolean isAtomic(Object target) {
        if (target == null) {
            return false;
        }
        String type = target.getClass().getName();
        return target instanceof VarHandle
                || target instanceof Ledger
                || type.startsWith("java.util.concurrent.atomic.")
                || type.equals("jdk.internal.misc.Unsafe");
    }

    /** Real time, chance, and the moment at which the system ends a thread. */
    private static void replaceIfUnrepeatable(String method, Object target, ResultInterceptor result) {
        if (method.equals("nanoTime") && target == null) {
            result.interceptResult(0L);
        } else if (method.equals("nextDouble")) {
            result.interceptResult(0.5);
        } else if (method.equals("isAlive")) {
            result.interceptResult(true);
        } else if (method.equals("others") && target.getClass().getSimpleName().equals("Threads")) {
            result.interceptResult(List.of());
        }
    }

    // The rest serve Lincheck's own search and trace, and are slow.

    @Override
    public void onMethodCallReturn(
            ThreadDescriptor thread, int method, Object target, Object[] given, Object value, ResultInterceptor r) {}

    @Override
    public void onMethodCallException(
            ThreadDescriptor thread, int method, Object target, Object[] given, Throwable e, ResultInterceptor r) {}

    @Override
    public void afterReadField(ThreadDescriptor thread, int place, Object owner, int field, Object value) {}

    @Override
    public void beforeReadArrayElement(ThreadDescriptor thread, int place, Object array, int i, ResultInterceptor r) {}

    @Override
    public void afterReadArrayElement(ThreadDescriptor thread, int place, Object array, int i, Object value) {}

    @Override
    public void beforeWriteArrayElement(ThreadDescriptor thread, int place, Object array, int i, Object value) {}

    @Override
    public void afterObjectConstructor(ThreadDescriptor thread, Object made, String type) {}

    @Override
    public void afterInvokeDynamicObjectCreation(ThreadDescriptor thread, Object made) {}

    @Override
    protected ObjectTracker getObjectTracker() {
        return objects;
    }

    @Override
    protected MemoryTracker getMemoryTracker() {
        return null;
    }

    @Override
    protected MonitorTracker getMonitorTracker() {
        return monitors;
    }

    @Override
    protected ParkingTracker getParkingTracker() {
        return parking;
    }
}
