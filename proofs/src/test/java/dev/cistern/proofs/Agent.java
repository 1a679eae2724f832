package dev.cistern.proofs;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.jetbrains.lincheck.jvm.agent.InstrumentationMode;
import org.jetbrains.lincheck.jvm.agent.LincheckClassFileTransformer;
import org.jetbrains.lincheck.jvm.agent.LincheckInstrumentation;
import sun.nio.ch.lincheck.Injections;

/**
 * Lets Lincheck rewrite the engine, the handles, the scenarios and the JDK's locks. All other code runs as one step
 * between two of theirs, and at full speed.
 */
final class Agent implements ClassFileTransformer {
    private static final Pattern FOLLOWED = Pattern.compile(String.join(
            "|",
            "dev\\.cistern\\.internal\\.engine\\.(?!Text|Flight|Headroom|Rehearsal).*",
            "dev\\.cistern\\.internal\\.(session|handle|server|source)\\.(?!.*(Callable|ResultSet|MetaData|Secrets|Quotations)).*",
            "dev\\.cistern\\.proofs\\.(\\w+Test|Stage|Actor|Conductor|StillClock|LedgerDriver).*",
            "java\\.util\\.concurrent\\.locks\\.(LockSupport|ReentrantLock|AbstractQueuedSynchronizer).*",
            "java\\.lang\\.Thread"));

    /** Lincheck would carry on without them, and so see no race in them. */
    static final List<String> NOT_REWRITTEN = new CopyOnWriteArrayList<>();

    private final Instrumentation instrumentation = ByteBuddyAgent.install();

    private Agent() {}

    static void install() {
        // All at once, as far as the view below lets it. Class by class as they are reached takes ten times as long.
        System.setProperty("lincheck.instrumentAllClasses", "true");
        Agent agent = new Agent();
        LincheckInstrumentation.INSTANCE.attachJavaAgentDynamically((Instrumentation) Proxy.newProxyInstance(
                Agent.class.getClassLoader(),
                new Class<?>[] {Instrumentation.class},
                (proxy, method, arguments) -> agent.narrow(method, arguments)));
        LincheckInstrumentation.INSTANCE.install(InstrumentationMode.MODEL_CHECKING);
        Injections.enableThreadLocalEventTracking();
    }

    @Override
    public byte[] transform(ClassLoader loader, String path, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (path == null || !isFollowed(path.replace('/', '.'))) {
            return null;
        }
        byte[] rewritten = LincheckClassFileTransformer.INSTANCE.transform(loader, path, old, domain, bytes);
        // It gives back the same array if it fails.
        if (path.startsWith("dev/cistern/") && (rewritten == null || rewritten == bytes)) {
            NOT_REWRITTEN.add(path);
        }
        return rewritten;
    }

    private Object narrow(Method method, Object[] arguments) throws ReflectiveOperationException {
        return switch (method.getName()) {
            case "addTransformer" -> method.invoke(instrumentation, this, true);
            case "getAllLoadedClasses" ->
                Arrays.stream(instrumentation.getAllLoadedClasses())
                        .filter(type -> isFollowed(type.getName()))
                        .toArray(Class<?>[]::new);
            default -> method.invoke(instrumentation, arguments);
        };
    }

    /** Lincheck rewrites the JDK's class loading too, in order to look away from it. */
    private static boolean isFollowed(String name) {
        return FOLLOWED.matcher(name).matches()
                || LincheckClassFileTransformer.INSTANCE.isEagerlyInstrumentedClass$jvm_agent(name);
    }
}
