import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Something that a thread can wait for. */
abstract class Resource {
    static Resource create(String kind) {
        switch (kind) {
        case "monitor":
            return new Monitor();
        case "lock":
        case "fair-lock":
            return new Exclusive(kind.startsWith("fair"));
        case "read-write":
        case "fair-read-write":
            return new ReadWrite(kind.startsWith("fair"));
        case "future":
            return new Task();
        default:
            return new Pthread(kind);
        }
    }

    boolean acquire(Step step) throws Exception {
        throw new UnsupportedOperationException();
    }

    void release(Step step) {}

    /** Runs the body while holding this. Returns false if it could not be had. */
    boolean with(Step step, Scene.Body body) throws Exception {
        if (!acquire(step))
            return false;
        try {
            body.run();
        } finally {
            release(step);
        }
        return true;
    }

    /** Wakes the others that paused on this lock, then gives it up for a moment. */
    void pause() throws InterruptedException {
        throw new UnsupportedOperationException();
    }

    private static boolean take(Lock lock, Step step) throws InterruptedException {
        switch (step.patience) {
        case TRY:
            return lock.tryLock();
        case TIMED:
            return lock.tryLock(step.timeoutMillis, MILLISECONDS);
        default:
            lock.lock();
            return true;
        }
    }

    static final class Monitor extends Resource {
        @Override
        synchronized boolean with(Step step, Scene.Body body) throws Exception {
            body.run();
            return true;
        }

        @Override
        void pause() throws InterruptedException {
            notifyAll();
            wait(2);
        }
    }

    static final class Exclusive extends Resource {
        private final Lock lock;
        private final Condition paused;

        Exclusive(boolean fair) {
            lock = new ReentrantLock(fair);
            paused = lock.newCondition();
        }

        @Override
        boolean acquire(Step step) throws InterruptedException {
            return take(lock, step);
        }

        @Override
        void release(Step step) {
            lock.unlock();
        }

        @Override
        void pause() throws InterruptedException {
            paused.signalAll();
            paused.await(2, MILLISECONDS);
        }
    }

    static final class ReadWrite extends Resource {
        private final ReentrantReadWriteLock lock;

        ReadWrite(boolean fair) {
            lock = new ReentrantReadWriteLock(fair);
        }

        private Lock side(Step step) {
            return step.read ? lock.readLock() : lock.writeLock();
        }

        @Override
        boolean acquire(Step step) throws InterruptedException {
            return take(side(step), step);
        }

        @Override
        void release(Step step) {
            side(step).unlock();
        }
    }

    /** To hold a future is to be running it, and to request it is to wait for its result. */
    static final class Task extends Resource {
        private Scene.Body work;
        private final FutureTask<Void> future = new FutureTask<>(() -> {
            work.run();
            return null;
        });

        @Override
        boolean with(Step step, Scene.Body body) throws Exception {
            if (!step.verb.equals("hold"))
                return super.with(step, body);
            work = body;
            future.run();
            future.get(); // throws what the body threw
            return true;
        }

        @Override
        boolean acquire(Step step) throws Exception {
            if (step.patience == Step.Patience.TRY)
                return future.isDone();
            try {
                if (step.patience == Step.Patience.TIMED)
                    future.get(step.timeoutMillis, MILLISECONDS);
                else
                    future.get();
                return true;
            } catch (TimeoutException e) {
                return false;
            }
        }
    }

    /** To request a thread is to join it. */
    static final class Join extends Resource {
        private final Thread thread;

        Join(Thread thread) {
            this.thread = thread;
        }

        @Override
        boolean acquire(Step step) throws InterruptedException {
            if (step.patience == Step.Patience.TIMED)
                thread.join(step.timeoutMillis);
            else if (step.patience == Step.Patience.UNTIMED)
                thread.join();
            return !thread.isAlive();
        }
    }
}
