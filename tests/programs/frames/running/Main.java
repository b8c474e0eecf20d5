import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.security.MessageDigest;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.zip.CRC32;

/**
 * A true stack of the runner is a chain in which each caller's line names its callee, so every call has a
 * line of its own. Methods named interpreted... are never compiled, and those named called... never inlined.
 */
public class Main implements Runnable {
    interface Shape { int viaInterface(int n); }

    abstract static class Base implements Shape { abstract int viaClass(int n); }

    static final class One extends Base {
        public int viaInterface(int n) { return n + 1; }
        int viaClass(int n) { return n + 2; }
    }

    static final class Two extends Base {
        public int viaInterface(int n) { return calledLeaf(n); }
        int viaClass(int n) { return n + 3; }
    }

    static final class Three extends Base {
        public int viaInterface(int n) { return n + 4; }
        int viaClass(int n) { return interpretedLeaf(n); }
    }

    static final Base[] SHAPES = {new One(), new Two(), new Three()};
    static final RuntimeException FAILURE = new RuntimeException();
    static MethodHandle handle;

    final byte[] bytes = new byte[128];
    final Object[] kept = new Object[20_000];
    final CRC32 checksum = new CRC32();
    final MessageDigest digest = MessageDigest.getInstance("SHA-256");
    final boolean virtual;
    int sum;

    Main(boolean virtual) throws Exception {
        this.virtual = virtual;
    }

    static native int nativeLeaf(int n);

    static native int nativeCaller(int n);

    static int calledLeaf(int n) { return n * 3; }

    static int interpretedLeaf(int n) { return n * 5; }

    static int inlinedLeaf(int n) { return calledLeaf(n) + 1; }

    static int calledBack(int n) { return inlinedLeaf(n); }

    static int calledWithMany(int a, int b, int c, int d, int e, int f, int g, int h, long i) {
        return interpretedLeaf(a + b + c + d + e + f + g + h) + (int) i;
    }

    static int interpretedMiddle(int n) {
        n += calledWithMany(n, n, n, n, n, n, n, n, n);
        return calledBack(n);
    }

    static void calledThrower(int n) {
        if (n % 16 == 0)
            throw FAILURE;
    }

    void calledDispatch(int n) throws Throwable {
        for (Base shape : SHAPES) {
            sum += ((Shape) shape).viaInterface(n);
            sum += shape.viaClass(n);
        }
        sum += (int) handle.invokeExact(n); // calledLeaf
    }

    void calledIntrinsics(int n) {
        System.arraycopy(bytes, n & 7, bytes, 16, 100);
        checksum.update(bytes, 0, bytes.length);
        if (n % 8 == 0)
            digest.update(bytes, 0, 64);
        sum += (int) Math.sin(n);
        sum += (int) System.nanoTime();
    }

    synchronized void calledAllocator(int n) {
        kept[n % kept.length] = new long[n % 64];
        System.arraycopy(kept, 0, kept, 1, 8);
    }

    void calledNatives(int n) {
        sum += nativeLeaf(n);
        if (n % 4 == 0)
            sum += nativeCaller(n); // calledBack
    }

    void calledRound(int n) throws Throwable {
        sum += interpretedMiddle(n);
        calledDispatch(n);
        calledIntrinsics(n);
        calledAllocator(n);
        calledNatives(n);
        try {
            calledThrower(n);
        } catch (RuntimeException e) {
            sum++;
        }
    }

    void calledRounds(int count) throws Throwable {
        for (int n = 0; n < count; n++)
            calledRound(n);
    }

    void interpretedDescent(int depth, int count) throws Throwable {
        calledDescent(depth - 1, count);
    }

    void calledDescent(int depth, int count) throws Throwable {
        if (virtual && depth == 0)
            Thread.yield();
        if (depth > 0)
            interpretedDescent(depth, count);
        else
            calledRounds(count);
    }

    /** A virtual thread's frames move all the time in the short descents, and rest in the heap in the long. */
    public void run() {
        try {
            for (int descents = 0;; descents++)
                calledDescent(6, descents % 500 == 0 ? 500_000 : 50);
        } catch (Throwable e) {
            System.out.println("HARMED " + e);
        }
    }

    /** The argument is "platform" or "virtual". */
    public static void main(String[] args) throws Throwable {
        System.loadLibrary("native");
        handle = MethodHandles.lookup().findStatic(Main.class, "calledLeaf", MethodType.methodType(int.class, int.class));
        // The first call of a method may link it, through frames that the source does not show.
        new Main(false).calledRounds(500);
        if (args[0].equals("virtual"))
            ((Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)).execute(new Main(true));
        else
            new Thread(new Main(false), "runner").start();
        Scene.ready();
    }
}
