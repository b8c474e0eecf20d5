import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;

public class Main {
    static void pause() {
        Scene.sleep(100);
    }

    static void sleepForEver() {
        Scene.sleep(Long.MAX_VALUE);
    }

    static TimerTask timerTask(Runnable body) {
        return new TimerTask() {
            @Override
            public void run() {
                body.run();
            }
        };
    }

    static void startMovingPools() {
        ExecutorService parents = Executors.newFixedThreadPool(2), children = Executors.newSingleThreadExecutor();
        Scene.start("boot", () -> {
            Future<?> last = null;
            for (int i = 0; i < 5000; i++)
                last = parents.submit(() -> children.submit(Main::pause).get());
            last.get();
        });

        ThreadPoolExecutor handoff = new ThreadPoolExecutor(0, 1, 1, TimeUnit.HOURS, new SynchronousQueue<>());
        handoff.execute(Main::pause);
        Scene.start("submitter", () -> { while (true) handoff.getQueue().put(Main::pause); });

        ForkJoinPool forks = new ForkJoinPool(2);
        Timer batch = new Timer();
        Date now = new Date();
        for (int i = 0; i < 5000; i++) {
            forks.execute(Main::pause);
            batch.schedule(timerTask(Main::pause), now);
        }

        ScheduledExecutorService late = Executors.newScheduledThreadPool(1);
        for (int i = 0; i < 3; i++)
            late.scheduleAtFixedRate(Main::pause, 0, 1, TimeUnit.MILLISECONDS);
    }

    static void startBlockedWorkers() {
        ScheduledExecutorService scheduler = Executors.newScheduledThreadPool(1);
        scheduler.execute(Main::sleepForEver);
        scheduler.schedule(Main::pause, 1, TimeUnit.DAYS);
        scheduler.schedule(Main::pause, 100, TimeUnit.MILLISECONDS).cancel(false);

        new Timer().schedule(timerTask(Main::sleepForEver), 0, 100);

        // The stream's caller does all of its work, since the common pool's workers are taken.
        for (int i = 0; i < ForkJoinPool.getCommonPoolParallelism(); i++)
            ForkJoinPool.commonPool().execute(Main::sleepForEver);
        pause();
        Scene.start("streams", () -> { while (true) IntStream.range(0, 64).parallel().forEach(i -> Scene.sleep(20)); });
    }

    public static void main(String[] args) {
        startMovingPools();
        startBlockedWorkers();
        Scene.ready();
    }
}
