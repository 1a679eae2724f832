package dev.cistern.testkit.net;

/** The proxy's threads, which must not keep a JVM alive. */
final class Daemons {
    private Daemons() {}

    static void start(String job, Runnable task) {
        var thread = new Thread(task, "fault-proxy-" + job);
        thread.setDaemon(true);
        thread.start();
    }
}
