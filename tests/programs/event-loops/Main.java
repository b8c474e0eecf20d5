import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.*;

public class Main {
    static final Runnable NOTHING = () -> {};

    static EventLoop nio(String name) {
        return new NioEventLoopGroup(1, new DefaultThreadFactory(name)).next();
    }

    static void sleepForEver() {
        Scene.sleep(Long.MAX_VALUE);
    }

    public static void main(String[] args) throws Exception {
        EventLoop left = nio("left"), right = new DefaultEventLoop(new DefaultThreadFactory("right"));
        left.submit(() -> { Scene.meet(); return right.submit(NOTHING).get(); });
        right.submit(() -> { Scene.meet(); return left.submit(NOTHING).get(); });

        // The awaited task lies beyond the queue's first array.
        EventLoop crowded = nio("crowded");
        crowded.submit(() -> {
            for (int i = 0; i < 5000; i++)
                crowded.execute(NOTHING);
            return CompletableFuture.runAsync(NOTHING, crowded).join();
        });

        EventLoop overdue = nio("overdue");
        overdue.execute(() -> {
            overdue.schedule(NOTHING, 50, TimeUnit.MILLISECONDS);
            sleepForEver();
        });

        EventLoop guest = new NioEventLoopGroup(1, Executors.newCachedThreadPool(new DefaultThreadFactory("guest"))).next();
        guest.execute(Main::sleepForEver);
        guest.execute(NOTHING);
        Scene.ready();
    }
}
