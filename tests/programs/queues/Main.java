import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The arguments are a way of waiting and a number of threads. Each way makes jhang walk a structure. */
public class Main {
    static int count;

    static void startAll(Scene.Body body) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Thread thread = Scene.start("waiter", body);
            while (thread.getState() == Thread.State.RUNNABLE)
                Thread.yield();
        }
    }

    static void signalled() throws InterruptedException {
        Lock lock = new ReentrantLock();
        Condition condition = lock.newCondition();
        CountDownLatch waiting = new CountDownLatch(count);
        startAll(() -> {
            lock.lock();
            waiting.countDown();
            condition.awaitUninterruptibly();
        });
        waiting.await();
        lock.lock();
        condition.signalAll();
    }

    static void readersAndWriters() throws InterruptedException {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        count /= 3;
        startAll(() -> {
            lock.readLock().lock();
            Scene.sleep(Long.MAX_VALUE);
        });
        startAll(lock.writeLock()::lock);
        startAll(lock.readLock()::lock);
    }

    static volatile Object lastMonitor = new Object();

    static void chainOfMonitors() throws InterruptedException {
        synchronized (lastMonitor) {
            startAll(() -> {
                Object wanted = lastMonitor;
                synchronized (lastMonitor = new Object()) {
                    synchronized (wanted) {
                        count++;
                    }
                }
            });
            Scene.ready();
        }
    }

    static void future() throws InterruptedException {
        FutureTask<Object> task = new FutureTask<>(Scene::ready, null);
        startAll(task::get);
        task.run();
    }

    public static void main(String[] args) throws Exception {
        count = Integer.parseInt(args[1]);
        Main.class.getDeclaredMethod(args[0]).invoke(null);
        Scene.ready();
    }
}
