import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

public class Main {
    static final Runnable NOTHING = () -> {};

    static ThreadFactory named(String name) {
        AtomicInteger count = new AtomicInteger();
        return task -> new Thread(task, name + "-" + count.incrementAndGet());
    }

    static ThreadPoolExecutor pool(String name, int core, int most, BlockingQueue<Runnable> queue) {
        return new ThreadPoolExecutor(core, most, 1, TimeUnit.HOURS, queue, named(name));
    }

    static ThreadPoolExecutor single(String name) {
        return pool(name, 1, 1, new LinkedBlockingQueue<>());
    }

    static ForkJoinPool forkJoin(String name, int parallelism) {
        AtomicInteger count = new AtomicInteger();
        return new ForkJoinPool(parallelism, pool -> {
            ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
            thread.setName(name + "-" + count.incrementAndGet());
            return thread;
        }, null, false);
    }

    static void give(Executor pool, Scene.Body body) {
        pool.execute(() -> {
            try {
                body.run();
            } catch (Exception e) {
                System.out.println("HARMED " + e);
            }
        });
    }

    static void awaitOwnTask(ExecutorService pool) {
        give(pool, () -> pool.submit(NOTHING).get());
    }

    static void sleepForEver() {
        Scene.sleep(Long.MAX_VALUE);
    }

    /** Each of its workers sleeps in a task, and one more is queued. */
    static void saturate(Executor pool, int workers) {
        for (int i = 0; i <= workers; i++)
            pool.execute(Main::sleepForEver);
    }

    static void deadlockQueues() {
        awaitOwnTask(single("linked"));
        awaitOwnTask(pool("array", 1, 1, new ArrayBlockingQueue<>(4)));
        awaitOwnTask(pool("deque", 1, 1, new LinkedBlockingDeque<>()));
        awaitOwnTask(pool("transfer", 1, 1, new LinkedTransferQueue<>()));
        awaitOwnTask(pool("priority", 1, 1, new PriorityBlockingQueue<>(4, (a, b) -> 0)));
        awaitOwnTask(pool("never-refuses", 1, 8, new LinkedBlockingQueue<>()));
        awaitOwnTask(Executors.newSingleThreadScheduledExecutor(named("scheduled")));
    }

    static void deadlockThreads() {
        awaitOwnTask(Executors.newFixedThreadPool(1, task -> new Thread(() -> task.run(), "lambda-1")));
        awaitOwnTask(Executors.newFixedThreadPool(1, task -> new Thread("subclass-1") {
            @Override
            public void run() {
                task.run();
            }
        }));
        awaitOwnTask(Executors.newFixedThreadPool(1, task -> {
            List<Runnable> hidden = Collections.singletonList(task);
            return new Thread(() -> hidden.get(0).run(), "opaque-1");
        }));

        ExecutorService left = single("crossed-left"), right = single("crossed-right");
        give(left, () -> { Scene.meet(); right.submit(NOTHING).get(); });
        give(right, () -> { Scene.meet(); left.submit(NOTHING).get(); });
    }

    static void deadlockFutures() {
        ExecutorService join = single("join"), stages = single("stages"), async = single("async");
        give(join, () -> CompletableFuture.runAsync(NOTHING, join).join());
        give(stages, () -> CompletableFuture.allOf(new CompletableFuture<>(),
                CompletableFuture.supplyAsync(() -> 1, stages).thenApply(n -> n + 1)).get());
        give(async, () -> CompletableFuture.completedFuture(1).thenApplyAsync(n -> n + 1, async).join());

        ExecutorService all = single("invoke-all"), completion = single("completion"), wrapped = single("wrapped");
        give(all, () -> all.invokeAll(Collections.nCopies(3, () -> 1)));
        give(completion, () -> new ExecutorCompletionService<>(completion).submit(() -> 1).get());
        give(wrapped, () -> {
            FutureTask<Integer> future = new FutureTask<>(() -> 1);
            Runnable task = future;
            wrapped.execute(() -> task.run());
            future.get();
        });

        ForkJoinPool forks = forkJoin("fork-join", 1);
        give(forks, () -> {
            FutureTask<Integer> future = new FutureTask<>(() -> 1);
            forks.execute(future);
            future.get();
        });
        ExecutorService adapted = single("adapted");
        give(adapted, () -> {
            ForkJoinTask<?> task = ForkJoinTask.adapt(NOTHING);
            adapted.execute((Runnable) task);
            task.get();
        });
    }

    static void deadlockRunners() {
        Lock first = new ReentrantLock(), second = new ReentrantLock();
        Scene.start("supplier-waiter", () -> {
            first.lock();
            CompletableFuture.runAsync(first::lock, single("supplier-runner")).thenRun(NOTHING).join();
        });
        Scene.start("forked-waiter", () -> {
            CountDownLatch begun = new CountDownLatch(1);
            second.lock();
            Future<?> task = forkJoin("forked-runner", 1).submit(() -> { begun.countDown(); second.lock(); });
            begun.await();
            task.get();
        });
    }

    static void starveWithWayOut() {
        awaitOwnTask(pool("can-grow", 1, 8, new ArrayBlockingQueue<>(4)));

        ExecutorService timed = single("timed"), latch = single("latch"), captured = single("captured");
        give(timed, () -> timed.submit(NOTHING).get(1, TimeUnit.DAYS));
        give(latch, () -> {
            CountDownLatch done = new CountDownLatch(1);
            latch.execute(done::countDown);
            done.await();
        });
        give(captured, () -> {
            CompletableFuture<Integer> future = new CompletableFuture<>();
            captured.execute(() -> future.complete(1));
            future.join();
        });

        ScheduledExecutorService timer = Executors.newScheduledThreadPool(1);
        ExecutorService cancelled = single("cancelled"), raced = single("raced"), timeout = single("timeout");
        give(cancelled, () -> {
            List<Future<?>> futures = new ArrayList<>();
            futures.add(cancelled.submit(NOTHING));
            timer.schedule(() -> futures.forEach(future -> future.cancel(true)), 1, TimeUnit.DAYS);
            futures.get(0).get();
        });
        give(raced, () -> {
            CompletableFuture<Void> future = CompletableFuture.runAsync(NOTHING, raced), late = new CompletableFuture<>();
            late.thenRun(() -> future.complete(null));
            timer.schedule(() -> late.complete(null), 1, TimeUnit.DAYS);
            future.join();
        });
        give(timeout, () -> {
            CompletableFuture<Void> future = CompletableFuture.runAsync(NOTHING, timeout);
            try {
                CompletableFuture.class.getMethod("orTimeout", long.class, TimeUnit.class).invoke(future, 1, TimeUnit.DAYS);
            } catch (NoSuchMethodException beforeJdk9) {
                timer.schedule(() -> future.cancel(true), 1, TimeUnit.DAYS);
            }
            future.thenRun(NOTHING).join();
        });

        ExecutorService delayed = single("delayed");
        give(delayed, () -> {
            CompletableFuture<Void> future = CompletableFuture.runAsync(NOTHING, delayed);
            Runnable giveUp = () -> future.cancel(true);
            try {
                Object later = CompletableFuture.class.getMethod("delayedExecutor", long.class, TimeUnit.class).invoke(null, 1, TimeUnit.DAYS);
                ((Executor) later).execute(giveUp);
            } catch (NoSuchMethodException beforeJdk9) {
                timer.schedule(giveUp, 1, TimeUnit.DAYS);
            }
            future.join();
        });
    }

    /** Cancelling the parent interrupts its worker. */
    static void starveUntilInterrupted() {
        ExecutorService impatient = single("impatient"), deadline = single("deadline");
        Scene.start("caller", () -> impatient.invokeAll(Collections.singleton(() -> impatient.submit(NOTHING).get()), 1, TimeUnit.DAYS));
        Future<?> parent = deadline.submit(() -> deadline.submit(NOTHING).get());
        Executors.newScheduledThreadPool(1).schedule(() -> parent.cancel(true), 1, TimeUnit.DAYS);
    }

    static void saturateEachKind() {
        saturate(pool("fixed", 3, 3, new LinkedBlockingQueue<>()), 3);
        saturate(forkJoin("forks", 2), 2);

        ExecutorService any = single("any-of"), gate = single("gate");
        give(any, () -> CompletableFuture.anyOf(CompletableFuture.runAsync(NOTHING, any), new CompletableFuture<>()).join());
        CountDownLatch opened = new CountDownLatch(1);
        for (int i = 0; i < 2; i++)
            gate.submit(() -> { opened.await(); return 1; });

        ThreadPoolExecutor handoff = pool("handoff", 0, 1, new SynchronousQueue<>());
        handoff.setRejectedExecutionHandler((task, pool) -> give(Runnable::run, () -> pool.getQueue().put(task)));
        Scene.start("submitter", () -> saturate(handoff, 1));

        Timer timer = new Timer("timer-1");
        for (int i = 0; i < 2; i++)
            timer.schedule(new TimerTask() {
                @Override
                public void run() {
                    sleepForEver();
                }
            }, 0, 100);
    }

    public static void main(String[] args) {
        if (args[0].equals("deadlocks")) {
            deadlockQueues();
            deadlockThreads();
            deadlockFutures();
            deadlockRunners();
        } else {
            starveWithWayOut();
            starveUntilInterrupted();
            saturateEachKind();
        }
        Scene.ready();
    }
}
