import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;

public class Main {
    static final BlockingQueue<Object> parsed = new LinkedBlockingQueue<>(4);

    static final class Stage {
        final BlockingQueue<Object> in, out;

        Stage(BlockingQueue<Object> in, BlockingQueue<Object> out) {
            this.in = in;
            this.out = out;
        }

        Object next() throws InterruptedException {
            return in.take();
        }

        void run() throws InterruptedException {
            for (;;)
                out.put(next());
        }
    }

    static void produce(String prefix, Scene.Body one) {
        for (int i = 1; i <= 2; i++)
            Scene.start(prefix + i, () -> {
                for (;;)
                    one.run();
            });
    }

    /** Has the queue at hand, and takes nothing from it. */
    static void monitor(BlockingQueue<Object> queue) {
        Scene.start("monitor", () -> {
            while (queue.size() >= 0)
                Scene.sleep(600_000);
        });
    }

    static void consume(String name, BlockingQueue<Object> queue, Scene.Body handle) {
        Scene.start(name, () -> {
            while (queue.take() != null)
                handle.run();
        });
    }

    static void stuckConsumer() {
        BlockingQueue<Object> raw = new ArrayBlockingQueue<>(4);
        produce("producer-", () -> raw.put(new Object()));
        Scene.start("parser", new Stage(raw, parsed)::run);
        Scene.start("writer", () -> {
            while (parsed.poll(1, TimeUnit.DAYS) != null)
                System.in.read();
        });
        monitor(parsed);
    }

    static void deadConsumer() throws Exception {
        BlockingQueue<Object> queue = new ArrayBlockingQueue<>(1);
        produce("producer-", () -> queue.offer(new Object(), 200, TimeUnit.MILLISECONDS));
        Scene.start("consumer", queue::take).join();
        monitor(queue);
    }

    static void moving() {
        Scene.Body slowly = () -> Scene.sleep(100);
        /* Nothing in the queue differs from one item to the next. */
        BlockingQueue<Object> tokens = new ArrayBlockingQueue<>(1), timedTokens = new ArrayBlockingQueue<>(1);
        produce("token-", () -> tokens.put(true));
        consume("token-consumer", tokens, slowly);
        produce("timed-", () -> timedTokens.offer(true, 1, TimeUnit.DAYS));
        consume("timed-consumer", timedTokens, slowly);

        BlockingDeque<Object> stack = new LinkedBlockingDeque<>(4);
        produce("stack-", () -> stack.putLast(true));
        Scene.start("stack-consumer", () -> {
            while (stack.takeLast() != null)
                slowly.run();
        });

        BlockingQueue<Object> handOff = new SynchronousQueue<>();
        produce("hand-off-", () -> handOff.put(true));
        consume("hand-off-consumer", handOff, slowly);

        /* The queue stands still for the minutes that a batch takes. */
        BlockingQueue<Object> batched = new ArrayBlockingQueue<>(2000);
        while (batched.offer(true))
            continue;
        produce("batch-", () -> batched.put(true));
        Scene.start("batch-consumer", () -> {
            for (List<Object> batch = new ArrayList<>();; batch.clear()) {
                batched.drainTo(batch);
                for (Object item : batch)
                    slowly.run();
            }
        });

        BlockingQueue<Object> stock = new LinkedBlockingQueue<>(4);
        Thread prefetcher = new Thread(() -> {
            try {
                for (;;)
                    stock.put(new Object());
            } catch (InterruptedException e) {
            }
        }, "prefetcher");
        prefetcher.setDaemon(true);
        prefetcher.start();
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
        case "stuck": stuckConsumer(); break;
        case "dead": deadConsumer(); break;
        case "moving": moving(); break;
        default: throw new IllegalArgumentException(args[0]);
        }
        Scene.ready();
    }
}
