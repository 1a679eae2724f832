package dev.cistern.report;

import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Publishes a recorder in the platform's MBean server. Guarded by the recorder's lock. */
final class ReportBean implements ReportMXBean {
    private final PoolRecorder recorder;
    private boolean tried;
    private @Nullable ObjectName registered;

    ReportBean(PoolRecorder recorder) {
        this.recorder = recorder;
    }

    void registerOnce(String poolName) {
        if (tried) {
            return;
        }
        tried = true;
        try {
            var name = new ObjectName("dev.cistern:type=Report,name=" + ObjectName.quote(Words.oneLine(poolName)));
            ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
            registered = name;
        } catch (JMException e) {
            System.getLogger("dev.cistern")
                    .log(
                            Level.WARNING,
                            "A recorder has no MBean, most likely because the pool has another recorder",
                            e);
        }
    }

    void unregister() {
        try {
            if (registered != null) {
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(registered);
            }
        } catch (JMException alreadyGone) {
            // Someone else has removed it, which is all that we wanted.
        }
    }

    @Override
    public String text() {
        return recorder.report().toText();
    }

    @Override
    public String json() {
        return recorder.report().toJson();
    }

    @Override
    public String html() {
        return recorder.report().toHtml();
    }

    @Override
    public void reset() {
        recorder.reset();
    }
}
