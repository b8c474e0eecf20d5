import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.Selector;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** Starts a thread for each pair of a route and a way to block. */
public class Main {
    interface Route {
        void call(Scene.Body end) throws Throwable;
    }

    static final MethodHandle REACH;
    static int entries;

    static {
        try {
            REACH = MethodHandles.lookup().findStatic(Main.class, "reach", MethodType.methodType(void.class, Scene.Body.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static native void viaNative(Scene.Body end);

    static native void rest();

    public static void reach(Scene.Body end) {
        try {
            end.run();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static void recurse(int depth, Scene.Body end) {
        if (depth == 0)
            reach(end);
        else
            recurse(depth - 1, end);
    }

    static void loop(Scene.Body end) {
        for (int i = 0; i < 3; i++)
            synchronized (new Object()) {
                reach(end);
            }
    }

    static final class Holder {
        Holder(Scene.Body end) {
            reach(end);
        }
    }

    static Map<String, Route> routes() throws Exception {
        java.lang.reflect.Method reach = Main.class.getMethod("reach", Scene.Body.class);
        Map<String, Route> routes = new LinkedHashMap<>();
        routes.put("recursion", end -> recurse(40, end));
        routes.put("loop", Main::loop);
        routes.put("constructor", Holder::new);
        routes.put("stream", end -> Stream.of(end).filter(any -> true).forEach(Main::reach));
        routes.put("reflection", end -> reach.invoke(null, end));
        routes.put("handle", end -> { REACH.invokeExact(end); });
        routes.put("native", end -> viaNative(() -> viaNative(end)));
        routes.put("proxy", (Route) Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Route.class},
                (proxy, method, arguments) -> reach.invoke(null, arguments)));
        return routes;
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("native");
        Object held = new Object(), quiet = new Object();
        ReentrantLock lock = new ReentrantLock();
        Map<String, Scene.Body> ends = new LinkedHashMap<>();
        ends.put("sleep", () -> Thread.sleep(3_600_000));
        ends.put("monitor", () -> { synchronized (held) { entries++; } });
        ends.put("wait", () -> { synchronized (quiet) { quiet.wait(); } });
        ends.put("lock", lock::lock);
        ends.put("latch", new CountDownLatch(1)::await);
        ends.put("select", () -> Selector.open().select());
        ends.put("accept", () -> new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).accept());
        ends.put("jni", Main::rest);

        // Three kinds of end keep the last call virtual, so that a fourth does not undo the compilation.
        Scene.Body[] harmless = {() -> {}, () -> {}, () -> {}};
        Map<String, Route> routes = routes();
        for (Route route : routes.values())
            for (int i = 0; i < Integer.parseInt(args[0]); i++)
                route.call(harmless[i % 3]);

        lock.lock();
        synchronized (held) {
            routes.forEach((routeName, route) -> ends.forEach((endName, end) -> new Thread(() -> {
                try {
                    route.call(end);
                } catch (Throwable e) {
                    System.out.println("HARMED " + e);
                }
            }, "blocked-" + routeName + "-" + endName).start()));
            Scene.ready();
        }
    }
}
