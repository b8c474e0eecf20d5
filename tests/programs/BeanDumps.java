import com.sun.tools.attach.VirtualMachine;
import java.lang.management.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.management.remote.*;

/** Usage: BeanDumps PID FOLDER. Writes that JVM's ThreadInfo objects in the layouts that programs give them. */
public class BeanDumps {
    static String lock(LockInfo lock) {
        return String.format("<%x> (a %s)", lock.getIdentityHashCode(), lock.getClassName());
    }

    /** As VisualVM and Spring's actuator have it, where any wait with an owner is "waiting to lock". */
    static String actuatorText(ThreadInfo info) {
        StringBuilder text = new StringBuilder(String.format("\"%s\" - Thread t@%d%n   java.lang.Thread.State: %s%n",
                info.getThreadName(), info.getThreadId(), info.getThreadState()));
        StackTraceElement[] stack = info.getStackTrace();
        for (int depth = 0; depth < stack.length; depth++) {
            text.append("\tat ").append(stack[depth]).append('\n');
            if (depth == 0 && info.getLockInfo() != null) {
                String wanted = lock(info.getLockInfo());
                if (stack[0].getMethodName().equals("wait"))
                    text.append("\t- waiting on " + wanted + "\n");
                else if (info.getLockOwnerName() == null)
                    text.append("\t- parking to wait for " + wanted + "\n");
                else
                    text.append(String.format("\t- waiting to lock %s owned by \"%s\" t@%d%n", wanted,
                            info.getLockOwnerName(), info.getLockOwnerId()));
            }
            for (MonitorInfo held : info.getLockedMonitors())
                if (held.getLockedStackDepth() == depth)
                    text.append("\t- locked " + lock(held) + "\n");
        }
        text.append("\n   Locked ownable synchronizers:\n");
        for (LockInfo held : info.getLockedSynchronizers())
            text.append("\t- Locked " + lock(held) + "\n");
        return text + (info.getLockedSynchronizers().length == 0 ? "\t- None\n\n" : "\n");
    }

    /** Each getter is a key, as Jackson does it for the actuator. */
    static String json(Object value) {
        if (value == null || value instanceof Number || value instanceof Boolean)
            return String.valueOf(value);
        if (value instanceof String || value instanceof Enum)
            return '"' + value.toString().replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        if (value instanceof Object[])
            return Arrays.stream((Object[]) value).map(BeanDumps::json).collect(Collectors.joining(",", "[", "]"));
        StringJoiner members = new StringJoiner(",", "{", "}");
        for (java.lang.reflect.Method getter : value.getClass().getMethods()) {
            String name = getter.getName().replaceFirst("^(get|is)", "");
            if (name.equals(getter.getName()) || name.equals("Class"))
                continue;
            try {
                members.add(json(Character.toLowerCase(name.charAt(0)) + name.substring(1)) + ":"
                        + json(getter.invoke(value)));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
        return members.toString();
    }

    static String each(ThreadInfo[] threads, Function<ThreadInfo, String> format) {
        return Arrays.stream(threads).map(format).collect(Collectors.joining());
    }

    static void write(String folder, String name, String text) throws Exception {
        Files.write(Paths.get(folder, name), text.getBytes(StandardCharsets.UTF_8));
    }

    public static void main(String[] args) throws Exception {
        JMXServiceURL address = new JMXServiceURL(VirtualMachine.attach(args[0]).startLocalManagementAgent());
        try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
            ThreadInfo[] threads = ManagementFactory
                    .getPlatformMXBean(connector.getMBeanServerConnection(), ThreadMXBean.class)
                    .dumpAllThreads(true, true);
            write(args[1], "mxbean", each(threads, ThreadInfo::toString));
            write(args[1], "actuator-text", "2025-01-31 12:00:00\nFull thread dump Some VM (17+35 mixed mode):\n\n"
                    + each(threads, BeanDumps::actuatorText));
            write(args[1], "actuator-json", "{\"threads\":" + json(threads) + "}");
        }
    }
}
